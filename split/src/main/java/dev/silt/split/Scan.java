package dev.silt.split;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.google.common.collect.ImmutableSet;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.skipping.LogAggregation;
import io.trino.spi.predicate.TupleDomain;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/**
 * What a query wants from one version of a table.
 *
 * @param enforced holds for every row of every file that may match it, so the engine does not check it again
 * @param unenforced only helps to skip data
 * @param columns absent until the engine has said which it needs
 * @param limit a number of rows that is enough, whichever they are
 * @param aggregation when present, the scan's rows are this aggregation's, and not the table's
 */
public record Scan(
        ColumnMapping mapping,
        TupleDomain<Column> enforced,
        TupleDomain<Column> unenforced,
        Optional<Set<Column>> columns,
        OptionalLong limit,
        Optional<LogAggregation> aggregation,
        @JsonIgnore ScanReport report)
{
    public Scan
    {
        report = new ScanReport();
    }

    public static Scan all(ColumnMapping mapping)
    {
        return new Scan(mapping, TupleDomain.all(), TupleDomain.all(), Optional.empty(), OptionalLong.empty(), Optional.empty(), null);
    }

    public TupleDomain<Column> predicate()
    {
        return enforced.intersect(unenforced);
    }

    /**
     * Drops the limit, which counted rows that the new filter may not keep.
     */
    public Scan withFilter(TupleDomain<Column> newEnforced, TupleDomain<Column> newUnenforced)
    {
        return new Scan(mapping, newEnforced, newUnenforced, columns, OptionalLong.empty(), aggregation, report);
    }

    public Scan withColumns(Set<Column> newColumns)
    {
        return new Scan(mapping, enforced, unenforced, Optional.of(ImmutableSet.copyOf(newColumns)), limit, aggregation, report);
    }

    public Scan withLimit(long newLimit)
    {
        return new Scan(mapping, enforced, unenforced, columns, OptionalLong.of(newLimit), aggregation, report);
    }

    public Scan withAggregation(LogAggregation newAggregation)
    {
        return new Scan(mapping, enforced, unenforced, Optional.empty(), OptionalLong.empty(), Optional.of(newAggregation), report);
    }

    /**
     * Whether the scan's rows are exactly the live rows of its files.
     */
    public boolean coversWholeFiles()
    {
        return unenforced.isAll() && aggregation.isEmpty();
    }

    /**
     * Whether the log alone can give the rows, wherever it tells their number.
     */
    boolean needsNoData()
    {
        return columns.filter(needed -> needed.stream().allMatch(Column::constantInFile)).isPresent();
    }

    @Override
    public String toString()
    {
        List<String> parts = new ArrayList<>();
        if (!predicate().isAll()) {
            parts.add(predicate().getDomains().map(domains -> "constraint on " + domains.keySet().stream().map(Column::name).toList()).orElse("filtered to nothing"));
        }
        limit.ifPresent(rows -> parts.add("limit " + rows));
        aggregation.ifPresent(_ -> parts.add("aggregated from the log"));
        report.describe().ifPresent(parts::add);
        return String.join(" ", parts);
    }
}
