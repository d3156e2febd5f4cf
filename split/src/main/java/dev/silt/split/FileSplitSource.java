package dev.silt.split;

import dev.silt.metadata.schema.Column;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.TableStore;
import io.airlift.units.DataSize;
import io.airlift.units.Duration;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.DynamicFilterSnapshot;
import io.trino.spi.metrics.Metrics;
import io.trino.spi.predicate.TupleDomain;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/**
 * The splits of a scan. It looks at no file before the first batch, by when the engine has waited for the dynamic filter.
 */
public final class FileSplitSource
        implements ConnectorSplitSource
{
    private final Scan scan;
    private final ScanFiles files;
    private final Options options;
    private final AtomicReference<ScanRead> recorded;
    private final SplitBatches batches;
    private boolean started;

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
        this.recorded = readLog.record(new ScanRead(scan.predicate()));
        this.batches = new SplitBatches(() -> files.open().pipe(ranges -> new SplitPacker(ranges, options.maxSplitSize())));
    }

    /**
     * Narrows what the scan is recorded to read by what the engine asks of its rows before it uses them.
     */
    public FileSplitSource filteredBy(Supplier<RowCondition> condition)
    {
        // A limit or an aggregation comes before that condition
        if (scan.aggregation().isEmpty() && scan.limit().isEmpty()) {
            recorded.updateAndGet(read -> new ScanRead(read.filter(), condition));
        }
        return this;
    }

    @Override
    public long getRequestedDynamicFilterWaitTimeoutMillis()
    {
        return options.dynamicFilterWait().toMillis();
    }

    @Override
    public CompletableFuture<List<ConnectorSplit>> getNextBatch(int maxSize, DynamicFilterSnapshot snapshot)
    {
        // The rows of an aggregation are not those of the files
        if (scan.aggregation().isEmpty()) {
            TupleDomain<Column> dynamicFilter = snapshot.currentPredicate().transformKeys(Column.class::cast);
            files.setDynamicFilter(dynamicFilter);
            if (!started) {
                // Later filters are narrower, so this one covers all that is read
                recorded.updateAndGet(read -> new ScanRead(read.filter().intersect(dynamicFilter), read.condition()));
            }
        }
        started = true;
        return batches.next(maxSize);
    }

    @Override
    public boolean isFinished()
    {
        return batches.isFinished();
    }

    @Override
    public void close()
    {
        batches.close();
    }

    @Override
    public Metrics getMetrics()
    {
        return scan.report().toMetrics();
    }
}
