package dev.silt.plugin.execute;

import com.google.common.collect.ImmutableList;
import dev.silt.metadata.schema.Column;
import dev.silt.plugin.table.ProcedureCall;
import dev.silt.plugin.table.SiltTableHandle;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import io.trino.spi.connector.ConnectorTableLayout;

import java.util.List;
import java.util.Optional;

/**
 * The table of an ALTER TABLE EXECUTE, whose handle names the procedure.
 *
 * @param columns those that the engine passes to sinks, in its order
 */
public record ProcedureHandle(SiltTableHandle table, List<Column> columns)
        implements ConnectorTableExecuteHandle
{
    /**
     * Empty when only reports travel, which may go to any sink.
     */
    public Optional<ConnectorTableLayout> layout()
    {
        return columns.size() == Reports.COLUMNS.size()
                ? Optional.empty()
                : Optional.of(new ConnectorTableLayout(new Reports.ByRoute(), ImmutableList.of(Reports.ROUTE.name()), false));
    }

    ProcedureCall call()
    {
        return table.procedure().orElseThrow();
    }

    @Override
    public String toString()
    {
        return call().name() + " " + table.name();
    }
}
