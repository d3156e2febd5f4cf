package dev.silt.split;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.silt.metadata.schema.Column;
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
import io.trino.spi.metrics.Metrics;
import io.trino.spi.predicate.TupleDomain;
import jakarta.annotation.Nullable;

import java.util.List;
import java.util.Optional;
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
    private final Scan scan;
    private final ScanFiles files;
    private final Options options;
    private final AtomicReference<TupleDomain<Column>> recordedFilter;
    private final SplitPacker packer;

    @Nullable
    private CloseableIterator<FileRange> ranges;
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
        this.scan = scan;
        this.files = new ScanFiles(store, snapshot, scan, Optional.of(readLog).filter(_ -> options.numberFiles()));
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
            if (ranges != null) {
                ranges.close();
            }
        });
    }

    @Override
    public Metrics getMetrics()
    {
        return scan.report().toMetrics();
    }

    private List<ConnectorSplit> nextBatch(int maxSize, TupleDomain<ColumnHandle> currentFilter)
    {
        TupleDomain<Column> dynamicFilter = currentFilter.transformKeys(Column.class::cast);
        files.setDynamicFilter(dynamicFilter);
        if (ranges == null) {
            // Later filters are narrower, so this one covers all that is read
            if (scan.aggregation().isEmpty()) {
                recordedFilter.set(scan.predicate().intersect(dynamicFilter));
            }
            ranges = files.open();
        }

        Queue<FileSplit> ready = packer.ready();
        while (ready.size() < maxSize && ranges.hasNext()) {
            packer.add(ranges.next());
        }
        if (!ranges.hasNext()) {
            packer.flush();
        }
        List<ConnectorSplit> splits = ImmutableList.copyOf(Iterables.limit(Iterables.consumingIterable(ready), maxSize));
        finished = ready.isEmpty() && !ranges.hasNext();
        return splits;
    }
}
