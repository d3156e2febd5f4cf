package dev.silt.plugin.pushdown;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.skipping.FileFilter;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.plugin.table.OpenTable;
import dev.silt.plugin.table.SiltTableHandle;
import dev.silt.split.Scan;
import io.trino.plugin.base.filter.UtcConstraintExtractor;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.ConstraintApplicationResult;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;

import java.time.DateTimeException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Gives a filter to the scan, and takes from the engine the part that the choice of files already enforces.
 */
final class FilterPushdown
{
    private FilterPushdown() {}

    static Optional<ConstraintApplicationResult<ConnectorTableHandle>> apply(OpenTable table, SiltTableHandle handle, Constraint constraint)
    {
        Scan scan = handle.scan();
        UtcConstraintExtractor.ExtractionResult extracted = extractRanges(constraint);
        TupleDomain<Column> filter = extracted.tupleDomain().transformKeys(Column.class::cast);
        TupleDomain<Column> predicate = scan.predicate().intersect(filter);
        if (scan.aggregation().isPresent() || predicate.equals(scan.predicate())) {
            return Optional.empty();
        }

        Set<Column> guaranteed = guaranteedColumns(table, predicate);
        Scan narrowed = scan.withFilter(predicate.filter((column, _) -> guaranteed.contains(column)), predicate.filter((column, _) -> !guaranteed.contains(column)));
        TupleDomain<ColumnHandle> remaining = filter.filter((column, _) -> !guaranteed.contains(column)).transformKeys(ColumnHandle.class::cast);
        return Optional.of(new ConstraintApplicationResult<>(handle.withScan(narrowed), remaining, extracted.remainingExpression(), false));
    }

    /**
     * Our timestamps are all in UTC, so casts and truncations of them are ranges.
     */
    private static UtcConstraintExtractor.ExtractionResult extractRanges(Constraint constraint)
    {
        try {
            return UtcConstraintExtractor.extractTupleDomain(constraint);
        }
        catch (ArithmeticException | IllegalArgumentException | DateTimeException _) {
            // A year or a date that no timestamp has
            return new UtcConstraintExtractor.ExtractionResult(constraint.getSummary(), constraint.getExpression());
        }
    }

    /**
     * The columns whose condition must hold for every row of every file that may match. It stops at the first files that say no.
     */
    private static Set<Column> guaranteedColumns(OpenTable table, TupleDomain<Column> predicate)
    {
        Map<Column, Domain> domains = predicate.getDomains().orElse(ImmutableMap.of());
        Set<Column> constant = Sets.filter(domains.keySet(), Column::constantInFile);
        if (constant.size() == domains.size() || !table.snapshot().fitsInMemory(table.store())) {
            return constant;
        }
        Map<Column, FileFilter> candidates = new HashMap<>(Maps.toMap(Sets.difference(domains.keySet(), constant), column -> new FileFilter(predicate.filter((other, _) -> other.equals(column)))));
        try (CloseableIterator<FileGroup> groups = table.snapshot().files(table.store(), new FileFilter(predicate))) {
            while (!candidates.isEmpty() && groups.hasNext()) {
                FileGroup group = groups.next();
                candidates.values().removeIf(condition -> condition.mustMatch(table.store(), group).size() < group.size());
            }
        }
        return Sets.union(constant, candidates.keySet());
    }
}
