package dev.silt.plugin.function;

import dev.silt.metadata.changes.ChangeRange;
import dev.silt.metadata.schema.TableSchema;
import dev.silt.plugin.table.SiltTableHandle;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;

/**
 * One call of {@code table_changes}.
 *
 * @param latest says how the table's commits are timed
 * @param schema as of the end of the range
 */
public record ChangesHandle(SiltTableHandle latest, ChangeRange range, TableSchema schema)
        implements ConnectorTableFunctionHandle
{
    @Override
    public String toString()
    {
        return "%s changes of versions %s to %s".formatted(latest.name(), range.since() + 1, range.end());
    }
}
