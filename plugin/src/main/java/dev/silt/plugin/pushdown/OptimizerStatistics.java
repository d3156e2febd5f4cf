package dev.silt.plugin.pushdown;

import dev.silt.metadata.skipping.FileFilter;
import dev.silt.metadata.skipping.FileTotals;
import dev.silt.plugin.table.OpenTable;
import dev.silt.split.Scan;
import io.trino.spi.statistics.Estimate;
import io.trino.spi.statistics.TableStatistics;

/**
 * The optimizer's estimates for a scan.
 */
public final class OptimizerStatistics
{
    private OptimizerStatistics() {}

    public static TableStatistics of(OpenTable table, Scan scan)
    {
        FileTotals totals = FileTotals.of(table.store(), table.snapshot().files(table.store(), new FileFilter(scan.predicate())));
        return totals.uncountedBytes() > 0 ? TableStatistics.empty() : TableStatistics.builder().setRowCount(Estimate.of((double) totals.rows())).build();
    }
}
