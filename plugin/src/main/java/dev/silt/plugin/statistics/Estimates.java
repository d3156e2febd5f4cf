package dev.silt.plugin.statistics;

import com.google.common.base.Suppliers;
import com.google.common.primitives.Doubles;
import com.google.inject.Inject;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.skipping.FileFilter;
import dev.silt.metadata.skipping.FileTotals;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.plugin.pushdown.OptimizerStatistics;
import dev.silt.plugin.security.RowFilters;
import dev.silt.plugin.table.OpenTable;
import dev.silt.plugin.table.SiltTableHandle;
import dev.silt.split.Scan;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.statistics.ColumnStatistics;
import io.trino.spi.statistics.Estimate;
import io.trino.spi.statistics.TableStatistics;

import java.util.Optional;
import java.util.concurrent.Future;
import java.util.function.Supplier;

import static java.util.concurrent.CompletableFuture.completedFuture;

/**
 * The optimizer's estimates: those from the log, with the distinct values and the sizes that sketches add.
 */
public record Estimates(StatisticsStore statistics, StatisticsConfig config, RowFilters rowFilters)
{
    @Inject
    public Estimates {}

    public TableStatistics of(ConnectorSession session, SiltTableHandle handle, OpenTable table)
    {
        if (!StatisticsProperties.isEnabled(session)) {
            return TableStatistics.empty();
        }
        Future<Optional<ExtendedStatistics>> loading = StatisticsProperties.isExtendedEnabled(session) ? statistics.find(table.store(), table.definition()) : completedFuture(Optional.empty());
        TableStatistics fromLog = OptimizerStatistics.of(table, handle.scan());
        Optional<ExtendedStatistics> extended = ReadAhead.await(loading);
        boolean showsBounds = config.isBoundsEnabled() && !rowFilters.applyTo(session, handle.name());
        if (fromLog.getRowCount().isUnknown()) {
            return fromLog;
        }

        double rows = fromLog.getRowCount().getValue();
        Supplier<Long> tableRows = Suppliers.memoize(() -> FileTotals.of(table.store(), table.snapshot().files(table.store(), FileFilter.ALL)).rows());
        TableStatistics.Builder result = TableStatistics.builder().setRowCount(fromLog.getRowCount());
        fromLog.getColumnStatistics().forEach((key, logged) -> {
            Column column = (Column) key;
            ColumnStatistics.Builder estimates = ColumnStatistics.builder().setNullsFraction(logged.getNullsFraction()).setRange(logged.getRange().filter(_ -> showsBounds));
            // A few rows that were counted as they were written say nothing of the many that were not
            extended.flatMap(sketches -> sketches.find(column)).filter(sketch -> sketch.rows().isEmpty() || 2.0 * sketch.rows().getAsLong() >= rows).ifPresent(sketch -> {
                double values = logged.getNullsFraction().isUnknown() ? rows : rows * (1 - logged.getNullsFraction().getValue());
                estimates.setDistinctValuesCount(Estimate.of(Doubles.min((double) sketch.distinctValues(), values, possibleValues(handle.scan(), column))));
                sketch.bytes().ifPresent(bytes -> estimates.setDataSize(Estimate.of(bytes * rows / Math.max(sketch.rows().orElseGet(tableRows::get), 1))));
            });
            result.setColumnStatistics(column, estimates.build());
        });
        return result.build();
    }

    /**
     * The engine narrows estimates only by the filters that it applies itself.
     */
    private static double possibleValues(Scan scan, Column column)
    {
        ValueSet values = scan.enforced().getDomain(column, column.type()).getValues();
        return values.isDiscreteSet() ? values.getDiscreteSet().size() : Double.POSITIVE_INFINITY;
    }
}
