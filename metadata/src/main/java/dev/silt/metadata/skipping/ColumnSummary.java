package dev.silt.metadata.skipping;

import com.google.common.base.Suppliers;
import dev.silt.metadata.index.Derivations;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.statistics.DoubleRange;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * One column over many files, as an estimate.
 *
 * @param range absent when some file has no bounds, or all values are null
 * @param bounded whether every file that may have a value has bounds
 * @param rows those of the files that state a null count
 */
public record ColumnSummary(Optional<DoubleRange> range, boolean bounded, long nulls, long rows)
        implements Derivations.Derived
{
    public static final ColumnSummary EMPTY = new ColumnSummary(Optional.empty(), true, 0, 0);

    /**
     * Summaries stay with the group, so a version is walked once.
     *
     * @param keepBounds whether each file's bounds may stay in memory too
     */
    public static List<ColumnSummary> of(TableStore store, FileGroup group, List<Column> columns, boolean keepBounds)
    {
        Supplier<ChunkStatistics> statistics = Suppliers.memoize(() -> ChunkStatistics.of(store, group.chunk(), columns, keepBounds));
        return columns.stream().map(column -> group.derived().computeIfAbsent(column, ColumnSummary.class, () -> summarize(group, column, statistics.get()))).toList();
    }

    public static boolean isKnown(FileGroup group, List<Column> columns)
    {
        return columns.stream().allMatch(column -> group.derived().get(column, ColumnSummary.class) != null);
    }

    public ColumnSummary plus(ColumnSummary other)
    {
        boolean bothBounded = bounded && other.bounded;
        Optional<DoubleRange> union = Stream.concat(range.stream(), other.range.stream()).reduce(DoubleRange::union).filter(_ -> bothBounded);
        return new ColumnSummary(union, bothBounded, nulls + other.nulls, rows + other.rows);
    }

    @Override
    public long retainedBytes()
    {
        return 96;
    }

    private static ColumnSummary summarize(FileGroup group, Column column, ChunkStatistics statistics)
    {
        ColumnBounds bounds = statistics.bounds().get(column);
        RowCounts counts = statistics.counts();
        long nulls = 0;
        long rows = 0;
        for (int position : group.positions()) {
            long fileRows = counts.physicalRows(position);
            long fileNulls = bounds.isAllNull(position) ? fileRows : bounds.nullCount(position);
            if (fileRows != RowCounts.UNKNOWN && fileNulls != RowCounts.UNKNOWN) {
                nulls += Math.min(fileNulls, fileRows);
                rows += fileRows;
            }
        }
        int[] withValues = group.filter(position -> !bounds.isAllNull(position) && counts.physicalRows(position) != 0).positions();
        Type type = column.type();
        Optional<DoubleRange> range = bounds.low(withValues).flatMap(low -> bounds.high(withValues)
                .filter(high -> !TypeUtils.isFloatingPointNaN(type, high) && NativeOrder.of(type).compare(low, high) <= 0)
                .flatMap(high -> DoubleRange.from(type, low, high)));
        return new ColumnSummary(range, range.isPresent() || withValues.length == 0, nulls, rows);
    }
}
