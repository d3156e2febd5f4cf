package dev.silt.split;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.index.ChunkView;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.skipping.ChunkStatistics;
import dev.silt.metadata.skipping.FileFilter;
import dev.silt.metadata.skipping.RowCounts;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableStore;
import io.airlift.units.DataSize;
import io.airlift.units.Duration;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.DynamicFilterSnapshot;
import io.trino.spi.predicate.TupleDomain;
import jakarta.annotation.Nullable;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;

import static java.util.concurrent.CompletableFuture.completedFuture;

/**
 * The splits of a scan. It looks at no file before the first batch, by when the engine has waited for the dynamic filter.
 */
public final class FileSplitSource
        implements ConnectorSplitSource
{
    private final TableStore store;
    private final Snapshot snapshot;
    private final Scan scan;
    private final ReadLog readLog;
    private final Options options;
    private final AtomicReference<TupleDomain<Column>> recordedFilter;
    private final SplitPacker packer;

    @Nullable
    private CloseableIterator<FileGroup> groups;
    private TupleDomain<ColumnHandle> dynamicFilter = TupleDomain.all();
    private FileFilter lateFilter = FileFilter.ALL;
    private volatile CompletableFuture<List<ConnectorSplit>> batch = completedFuture(ImmutableList.of());
    private volatile boolean finished;

    /**
     * How to make splits.
     *
     * @param numberFiles whether the scan's rows may be deleted
     */
    public record Options(DataSize maxSplitSize, Duration dynamicFilterWait, boolean numberFiles) {}

    public FileSplitSource(TableStore store, Snapshot snapshot, Scan scan, ReadLog readLog, Options options)
    {
        this.store = store;
        this.snapshot = snapshot;
        this.scan = scan;
        this.readLog = readLog;
        this.options = options;
        this.recordedFilter = readLog.record(scan.predicate());
        this.packer = new SplitPacker(options.maxSplitSize());
    }

    @Override
    public long getRequestedDynamicFilterWaitTimeoutMillis()
    {
        return options.dynamicFilterWait().toMillis();
    }

    @Override
    public CompletableFuture<List<ConnectorSplit>> getNextBatch(int maxSize, DynamicFilterSnapshot dynamicFilterSnapshot)
    {
        batch = CompletableFuture.supplyAsync(() -> nextBatch(maxSize, dynamicFilterSnapshot.currentPredicate()), ReadAhead.executor());
        return ReadAhead.detached(batch);
    }

    @Override
    public boolean isFinished()
    {
        return finished;
    }

    @Override
    public void close()
    {
        var _ = batch.whenComplete((_, _) -> {
            if (groups != null) {
                groups.close();
            }
        });
    }

    private List<ConnectorSplit> nextBatch(int maxSize, TupleDomain<ColumnHandle> currentFilter)
    {
        if (groups == null) {
            TupleDomain<Column> filter = scan.predicate().intersect(currentFilter.transformKeys(Column.class::cast));
            recordedFilter.set(filter);
            groups = filter.isNone() ? CloseableIterator.of(ImmutableList.of()) : snapshot.files(store, new FileFilter(filter));
        }
        else if (!currentFilter.equals(dynamicFilter)) {
            lateFilter = new FileFilter(currentFilter.transformKeys(Column.class::cast));
        }
        dynamicFilter = currentFilter;

        Queue<FileSplit> ready = packer.ready();
        while (ready.size() < maxSize && groups.hasNext()) {
            add(lateFilter.mayMatch(store, groups.next()));
        }
        if (!groups.hasNext()) {
            packer.flush();
        }
        ImmutableList<ConnectorSplit> splits = ImmutableList.copyOf(Iterables.limit(Iterables.consumingIterable(ready), maxSize));
        finished = ready.isEmpty() && !groups.hasNext();
        return splits;
    }

    private void add(FileGroup group)
    {
        Optional<RowCounts> counts = scan.needsNoData() && !options.numberFiles()
                ? Optional.of(ChunkStatistics.of(store, group.chunk(), ImmutableList.of()).counts())
                : Optional.empty();
        int id = options.numberFiles() ? readLog.number(group) : 0;
        ChunkView view = new ChunkView(group.chunk());
        for (int position : group.positions()) {
            DataFile file = view.dataFile(position);
            long rows = counts.map(known -> known.liveRows(position)).orElse(RowCounts.UNKNOWN);
            packer.add(new FileRange(
                    file,
                    0,
                    file.size(),
                    rows == RowCounts.UNKNOWN ? OptionalLong.empty() : OptionalLong.of(rows),
                    options.numberFiles() ? OptionalInt.of(id++) : OptionalInt.empty()));
        }
    }
}
