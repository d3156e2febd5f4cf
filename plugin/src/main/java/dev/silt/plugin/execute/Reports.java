package dev.silt.plugin.execute;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterators;
import dev.silt.metadata.schema.Column;
import io.airlift.slice.Slice;
import io.trino.spi.Page;
import io.trino.spi.connector.BucketFunction;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorPartitioningHandle;
import io.trino.spi.connector.FixedPageSource;

import java.util.List;
import java.util.function.Supplier;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TypeUtils.writeNativeValue;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.lang.Math.floorMod;

/**
 * The two last columns of a distributed procedure's pages: a route and a message. The engine carries only columns of the table
 * from a scan to a sink, so they travel as two hidden ones. Rows with one route reach one sink; those without a route are reports.
 */
public final class Reports
{
    static final Column ROUTE = Column.FILE_SIZE;
    static final List<Column> COLUMNS = ImmutableList.of(ROUTE, Column.PATH);

    public record ByRoute()
            implements ConnectorPartitioningHandle
    {
        public BucketFunction bucketFunction(int bucketCount)
        {
            return (page, position) -> page.getBlock(0).isNull(position) ? 0 : floorMod(BIGINT.getLong(page.getBlock(0), position), bucketCount);
        }
    }

    private Reports() {}

    /**
     * For a procedure that shuffles no columns, and does a split's work in one call.
     */
    public static ConnectorPageSource source(Supplier<Slice> work)
    {
        Supplier<Page> page = () -> new Page(writeNativeValue(BIGINT, null), writeNativeValue(VARCHAR, work.get()));
        return new FixedPageSource(Iterators.transform(Iterators.singletonIterator(page), Supplier::get), 0);
    }
}
