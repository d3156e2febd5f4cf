package dev.silt.plugin.write;

import dev.silt.plugin.execute.Reports;
import dev.silt.split.MergeRow;
import io.airlift.slice.XxHash64;
import io.trino.spi.block.SqlRow;
import io.trino.spi.connector.BucketFunction;
import io.trino.spi.connector.ConnectorNodePartitioningProvider;
import io.trino.spi.connector.ConnectorPartitioningHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;

import java.util.List;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.trino.spi.type.VarbinaryType.VARBINARY;
import static java.lang.Math.floorMod;

/**
 * Sends all deletions from one file to one sink.
 */
public final class DeleteRouting
        implements ConnectorNodePartitioningProvider
{
    public record ByFile()
            implements ConnectorPartitioningHandle {}

    @Override
    public BucketFunction getBucketFunction(ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorPartitioningHandle handle, List<Type> types, int bucketCount)
    {
        if (handle instanceof Reports.ByRoute routing) {
            return routing.bucketFunction(bucketCount);
        }
        RowType rowId = (RowType) getOnlyElement(types);
        return (page, position) -> {
            SqlRow row = rowId.getObject(page.getBlock(0), position);
            return floorMod(XxHash64.hash(VARBINARY.getSlice(row.getRawFieldBlock(MergeRow.FILE_FIELD), row.getRawIndex())), bucketCount);
        };
    }
}
