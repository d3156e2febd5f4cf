package dev.silt.plugin.function;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import dev.silt.metadata.schema.Column;
import dev.silt.plugin.table.SiltTableHandle;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.TableFunctionApplicationResult;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import io.trino.spi.function.table.Descriptor;
import io.trino.spi.function.table.TableFunctionAnalysis;

import java.util.List;

import static java.util.Locale.ENGLISH;

/**
 * A call of a table function. The engine turns it into a scan, which reads only the columns that the query needs.
 */
public record ScanFunctionHandle(SiltTableHandle table, List<Column> columns)
        implements ConnectorTableFunctionHandle
{
    public TableFunctionApplicationResult<ConnectorTableHandle> toScan()
    {
        return new TableFunctionApplicationResult<>(table, ImmutableList.copyOf(columns));
    }

    TableFunctionAnalysis toAnalysis()
    {
        return TableFunctionAnalysis.builder()
                .returnedType(Descriptor.descriptor(Lists.transform(columns, column -> column.name().toLowerCase(ENGLISH)), Lists.transform(columns, Column::type)))
                .handle(this)
                .build();
    }
}
