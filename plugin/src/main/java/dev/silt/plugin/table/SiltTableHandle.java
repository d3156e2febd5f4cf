package dev.silt.plugin.table;

import dev.silt.metadata.changes.ChangeRange;
import dev.silt.plugin.catalog.CatalogTable;
import dev.silt.split.Scan;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.SchemaTableName;

import java.util.Optional;

/**
 * One version of a table, and what a query wants from it.
 *
 * @param writeTarget whether the statement deletes rows of this scan
 * @param procedure when present, the scan's splits and rows are this procedure's
 * @param changes when present, the scan's rows are those that these commits changed, of which the snapshot tells nothing
 * @param partitionFiltered whether a filter names a partition column, if the session requires one to
 */
public record SiltTableHandle(CatalogTable table, long version, Scan scan, boolean writeTarget, Optional<ProcedureCall> procedure, Optional<ChangeRange> changes, boolean partitionFiltered)
        implements ConnectorTableHandle
{
    public SiltTableHandle(CatalogTable table, long version, Scan scan, boolean writeTarget)
    {
        this(table, version, scan, writeTarget, Optional.empty(), Optional.empty(), false);
    }

    public SchemaTableName name()
    {
        return table.name();
    }

    public SiltTableHandle withScan(Scan newScan)
    {
        return new SiltTableHandle(table, version, newScan, writeTarget, procedure, changes, partitionFiltered);
    }

    public SiltTableHandle asWriteTarget()
    {
        return new SiltTableHandle(table, version, scan, true, procedure, changes, partitionFiltered);
    }

    public SiltTableHandle asPartitionFiltered()
    {
        return new SiltTableHandle(table, version, scan, writeTarget, procedure, changes, true);
    }

    public SiltTableHandle withProcedure(ProcedureCall call)
    {
        return new SiltTableHandle(table, version, scan, writeTarget, Optional.of(call), changes, partitionFiltered);
    }

    public SiltTableHandle withChanges(ChangeRange range)
    {
        return new SiltTableHandle(table, version, scan, writeTarget, procedure, Optional.of(range), partitionFiltered);
    }

    /**
     * A handle of a table that could be loaded, or else the reason why it could not.
     */
    public static SiltTableHandle from(ConnectorTableHandle handle)
    {
        if (handle instanceof BrokenTableHandle broken) {
            throw broken.failure();
        }
        return (SiltTableHandle) handle;
    }

    @Override
    public String toString()
    {
        return changes.map(range -> "%s changes of versions %s to %s".formatted(name(), range.since() + 1, range.end()))
                .orElseGet(() -> "%s version %s %s".formatted(name(), version, scan).strip());
    }
}
