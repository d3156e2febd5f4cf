package dev.silt.metadata.skipping;

import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.StatisticsJson;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.TypeUtils;

import java.util.Comparator;
import java.util.Optional;
import java.util.PriorityQueue;

import static java.util.Comparator.comparing;

/**
 * Finds a value that at least a number of rows are sure to reach, so that ORDER BY with LIMIT can skip the files that do not.
 */
public final class TopRows
{
    private final Column column;
    private final boolean ascending;
    private final long count;
    // Earlier in the result is greater
    private final Comparator<Object> rank;
    private final PriorityQueue<Candidate> best;
    private long rows;

    /**
     * A file with {@code rows} values that all rank at or before {@code worst}.
     */
    private record Candidate(Object worst, long rows) {}

    public TopRows(Column column, boolean ascending, long count)
    {
        this.column = column;
        this.ascending = ascending;
        this.count = count;
        this.rank = ascending ? NativeOrder.of(column.type()).reversed() : NativeOrder.of(column.type());
        this.best = new PriorityQueue<>(comparing(Candidate::worst, rank));
    }

    /**
     * NaN sorts last, but is outside both bounds and ranges.
     */
    public static boolean supports(Column column)
    {
        return (column.role() == Column.Role.DATA || column.constantInFile()) && StatisticsJson.hasBounds(column.type()) && !TypeUtils.typeHasNaN(column.type());
    }

    public void add(FileGroup files, ChunkStatistics statistics)
    {
        ColumnBounds bounds = statistics.bounds().get(column);
        for (int position : files.positions()) {
            long nulls = bounds.nullCount(position);
            long values = statistics.counts().liveRows(position) - nulls;
            if (nulls != RowCounts.UNKNOWN && values > 0) {
                (ascending ? bounds.high(position) : bounds.low(position)).ifPresent(worst -> add(new Candidate(worst, values)));
            }
        }
    }

    /**
     * Holds for every row of the result. Empty if the statistics promise too few rows.
     */
    public Optional<Domain> domain(boolean nullsFirst)
    {
        if (rows < count || best.isEmpty()) {
            return Optional.empty();
        }
        Object threshold = best.element().worst();
        Range range = ascending ? Range.lessThanOrEqual(column.type(), threshold) : Range.greaterThanOrEqual(column.type(), threshold);
        return Optional.of(Domain.create(ValueSet.ofRanges(range), nullsFirst));
    }

    private void add(Candidate candidate)
    {
        if (rows >= count && !best.isEmpty() && rank.compare(candidate.worst(), best.element().worst()) <= 0) {
            return;
        }
        best.add(candidate);
        rows += candidate.rows();
        while (best.size() > 1 && rows - best.element().rows() >= count) {
            rows -= best.remove().rows();
        }
    }
}
