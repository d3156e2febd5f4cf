package dev.silt.split;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.ImmutableList;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.expression.GeneratedFilters;
import dev.silt.metadata.index.ChunkView;
import dev.silt.metadata.index.FileChunk;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.skipping.ChunkStatistics;
import dev.silt.metadata.skipping.FileFilter;
import dev.silt.metadata.skipping.LogAggregation;
import dev.silt.metadata.skipping.RowCounts;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.TableStore;
import dev.silt.split.ScanReport.Count;
import io.trino.spi.predicate.TupleDomain;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * Chooses the files of a scan, and counts why the others are skipped.
 */
final class ScanFiles
{
    private final TableStore store;
    private final Snapshot snapshot;
    private final Scan scan;
    private final Optional<ReadLog> numbering;
    private final FileFilter byPartition;
    private final FileFilter byStatistics;
    private volatile FileFilter dynamic = FileFilter.ALL;
    private TupleDomain<Column> lastDynamicFilter = TupleDomain.all();
    private long promisedRows;

    /**
     * @param numbering present when the scan's rows may be deleted
     */
    ScanFiles(TableStore store, Snapshot snapshot, Scan scan, Optional<ReadLog> numbering)
    {
        this.store = store;
        this.snapshot = snapshot;
        this.scan = scan;
        this.numbering = numbering;
        this.byPartition = new FileFilter(scan.enforced().intersect(withGenerated(scan.unenforced())).filter((column, _) -> column.constantInFile()));
        this.byStatistics = new FileFilter(scan.predicate().filter((column, _) -> !column.constantInFile()));
    }

    /**
     * Applies to the files that have not been looked at yet.
     */
    void setDynamicFilter(TupleDomain<Column> filter)
    {
        if (!filter.equals(lastDynamicFilter)) {
            lastDynamicFilter = filter;
            dynamic = new FileFilter(withGenerated(filter));
        }
    }

    CloseableIterator<FileRange> open()
    {
        scan.report().start();
        if (scan.predicate().isNone() && scan.aggregation().isEmpty()) {
            return CloseableIterator.of(ImmutableList.of());
        }
        CloseableIterator<FileGroup> groups = snapshot.mapFiles(store, this::prune, group -> isCheap(group.chunk())).filter(group -> !group.isEmpty());
        if (scan.aggregation().isPresent()) {
            // The optimizer has found it exact, on this same snapshot
            LogAggregation aggregation = scan.aggregation().get();
            return CloseableIterator.of(AggregateRows.ranges(aggregation, aggregation.evaluate(store, groups).orElseThrow()));
        }
        // Counting the files that a limit skips is not worth reading a checkpoint to its end
        boolean stopsEarly = scan.limit().isPresent() && !snapshot.fitsInMemory(store);
        return groups.pipe(remaining -> new AbstractIterator<FileGroup>()
        {
            @Override
            protected FileGroup computeNext()
            {
                return (stopsEarly && hasEnough()) || !remaining.hasNext() ? endOfData() : remaining.next();
            }
        }).flatMap(this::ranges);
    }

    private TupleDomain<Column> withGenerated(TupleDomain<Column> filter)
    {
        return filter.intersect(GeneratedFilters.derive(snapshot.schema(), filter));
    }

    private FileGroup prune(FileGroup files)
    {
        scan.report().add(Count.FILES, files.size());
        FileGroup kept = skip(files, byPartition, Count.SKIPPED_BY_PARTITION);
        kept = skip(kept, byStatistics, Count.SKIPPED_BY_STATISTICS);
        return skip(kept, dynamic, Count.SKIPPED_BY_DYNAMIC_FILTER);
    }

    private FileGroup skip(FileGroup files, FileFilter filter, Count reason)
    {
        if (files.isEmpty() || filter.predicate().isAll()) {
            return files;
        }
        FileGroup kept = filter.mayMatch(store, files);
        scan.report().add(reason, files.size() - kept.size());
        return kept;
    }

    private boolean isCheap(FileChunk chunk)
    {
        return byPartition.isCheapFor(chunk) && byStatistics.isCheapFor(chunk) && dynamic.isCheapFor(chunk);
    }

    private boolean hasEnough()
    {
        return scan.limit().isPresent() && promisedRows >= scan.limit().getAsLong() && dynamic.predicate().isAll();
    }

    private List<FileRange> ranges(FileGroup group)
    {
        List<FileRange> ranges = new ArrayList<>();
        boolean fromLog = scan.needsNoData() && numbering.isEmpty();
        RowCounts counts = (fromLog || scan.limit().isPresent()) && !hasEnough() ? ChunkStatistics.of(store, group.chunk(), ImmutableList.of()).counts() : null;
        int firstId = numbering.map(log -> log.number(group)).orElse(0);
        ChunkView view = new ChunkView(group.chunk());
        for (int position : group.positions()) {
            if (hasEnough()) {
                break;
            }
            DataFile file = view.dataFile(position);
            long rows = counts == null ? RowCounts.UNKNOWN : counts.liveRows(position);
            promisedRows += Math.max(rows, 0);
            scan.report().add(Count.ROWS_REMOVED_BY_VECTORS, file.deletedCount());
            ranges.add(new FileRange(
                    file,
                    0,
                    file.size(),
                    fromLog && rows != RowCounts.UNKNOWN ? OptionalLong.of(rows) : OptionalLong.empty(),
                    numbering.isPresent() ? OptionalInt.of(firstId + ranges.size()) : OptionalInt.empty()));
        }
        scan.report().add(Count.SKIPPED_BY_LIMIT, group.size() - ranges.size());
        return ranges;
    }
}
