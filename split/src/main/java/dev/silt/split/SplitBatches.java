package dev.silt.split;

import com.google.common.collect.ImmutableList;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.ReadAhead;
import io.trino.spi.connector.ConnectorSplit;
import jakarta.annotation.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

import static java.util.concurrent.CompletableFuture.completedFuture;

/**
 * Takes batches from an iterator of splits on another thread, so that the engine's scheduler never waits for storage.
 */
public final class SplitBatches
{
    private final Supplier<CloseableIterator<? extends ConnectorSplit>> source;

    @Nullable
    private CloseableIterator<? extends ConnectorSplit> splits;
    private volatile CompletableFuture<List<ConnectorSplit>> batch = completedFuture(ImmutableList.of());
    private volatile boolean finished;

    /**
     * The source is opened for the first batch.
     */
    public SplitBatches(Supplier<CloseableIterator<? extends ConnectorSplit>> source)
    {
        this.source = source;
    }

    public CompletableFuture<List<ConnectorSplit>> next(int maxSize)
    {
        batch = CompletableFuture.supplyAsync(() -> take(maxSize), ReadAhead.executor());
        return ReadAhead.detached(batch);
    }

    public boolean isFinished()
    {
        return finished;
    }

    public void close()
    {
        finished = true;
        var _ = batch.whenComplete((_, _) -> {
            if (splits != null) {
                splits.close();
            }
        });
    }

    private List<ConnectorSplit> take(int maxSize)
    {
        if (splits == null) {
            splits = source.get();
        }
        List<ConnectorSplit> taken = new ArrayList<>();
        while (!finished && taken.size() < maxSize && splits.hasNext()) {
            taken.add(splits.next());
        }
        if (!finished && !splits.hasNext()) {
            finished = true;
        }
        return taken;
    }
}
