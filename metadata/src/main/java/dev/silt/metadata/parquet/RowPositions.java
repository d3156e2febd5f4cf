package dev.silt.metadata.parquet;

import io.trino.parquet.predicate.TupleDomainParquetPredicate;
import io.trino.parquet.reader.RowGroupInfo;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.internal.filter2.columnindex.ColumnIndexFilter;
import org.apache.parquet.internal.filter2.columnindex.RowRanges;
import org.joda.time.DateTimeZone;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * The physical positions of the rows that the reader returns. Its own row numbers leave out skipped pages,
 * so we work out the same page ranges that it does.
 */
final class RowPositions
{
    private final Deque<RowRange> remaining = new ArrayDeque<>();

    RowPositions(List<RowGroupInfo> rowGroups, TupleDomainParquetPredicate predicate, Set<ColumnDescriptor> columns)
    {
        Optional<FilterPredicate> filter = predicate.toParquetFilter(DateTimeZone.UTC);
        for (RowGroupInfo rowGroup : rowGroups) {
            long rowCount = rowGroup.prunedBlockMetadata().getRowCount();
            if (filter.isEmpty() || rowGroup.columnIndexStore().isEmpty()) {
                remaining.add(new RowRange(rowGroup.fileRowOffset(), rowCount));
                continue;
            }
            Set<ColumnPath> paths = columns.stream().map(column -> ColumnPath.get(column.getPath())).collect(toImmutableSet());
            RowRanges pages = ColumnIndexFilter.calculateRowRanges(FilterCompat.get(filter.get()), rowGroup.columnIndexStore().get(), paths, rowCount);
            pages.getRanges().forEach(range -> remaining.add(new RowRange(rowGroup.fileRowOffset() + range.from, range.to - range.from + 1)));
        }
    }

    List<RowRange> next(int count)
    {
        List<RowRange> ranges = new ArrayList<>(1);
        long needed = count;
        while (needed > 0) {
            RowRange range = remaining.removeFirst();
            long taken = Math.min(needed, range.length());
            ranges.add(new RowRange(range.start(), taken));
            if (taken < range.length()) {
                remaining.addFirst(new RowRange(range.start() + taken, range.length() - taken));
            }
            needed -= taken;
        }
        return ranges;
    }
}
