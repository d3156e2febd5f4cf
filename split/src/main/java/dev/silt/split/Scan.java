package dev.silt.split;

import com.google.common.collect.ImmutableSet;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.ColumnMapping;
import io.trino.spi.predicate.TupleDomain;

import java.util.Optional;
import java.util.Set;

/**
 * What a query wants from one version of a table.
 *
 * @param enforced holds for every row of every file that may match it, so the engine does not check it again
 * @param unenforced only helps to skip data
 * @param columns absent until the engine has said which it needs
 */
public record Scan(ColumnMapping mapping, TupleDomain<Column> enforced, TupleDomain<Column> unenforced, Optional<Set<Column>> columns)
{
    public static Scan all(ColumnMapping mapping)
    {
        return new Scan(mapping, TupleDomain.all(), TupleDomain.all(), Optional.empty());
    }

    public TupleDomain<Column> predicate()
    {
        return enforced.intersect(unenforced);
    }

    public Scan withFilter(TupleDomain<Column> newEnforced, TupleDomain<Column> newUnenforced)
    {
        return new Scan(mapping, newEnforced, newUnenforced, columns);
    }

    public Scan withColumns(Set<Column> newColumns)
    {
        return new Scan(mapping, enforced, unenforced, Optional.of(ImmutableSet.copyOf(newColumns)));
    }

    /**
     * Whether the log alone can give the rows, wherever it tells their number.
     */
    boolean needsNoData()
    {
        return columns.filter(needed -> needed.stream().allMatch(Column::constantInFile)).isPresent();
    }
}
