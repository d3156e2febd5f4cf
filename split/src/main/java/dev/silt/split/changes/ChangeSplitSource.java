package dev.silt.split.changes;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.silt.metadata.changes.FileChange;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.split.FileRange;
import dev.silt.split.FileSplit;
import dev.silt.split.SplitPacker;
import io.airlift.units.DataSize;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.DynamicFilterSnapshot;
import jakarta.annotation.Nullable;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

import static java.util.concurrent.CompletableFuture.completedFuture;

/**
 * The splits of a change feed. It goes through the log no faster than the engine takes them.
 */
public final class ChangeSplitSource
        implements ConnectorSplitSource
{
    // Few of a revised file's rows are read
    private static final double REVISED_WEIGHT = 0.1;

    private final CloseableIterator<FileChange> changes;
    private final SplitPacker packer;
    private final Queue<ConnectorSplit> ready = new ArrayDeque<>();

    // Of the files in the packer
    @Nullable
    private FileChange.Origin origin;
    private volatile CompletableFuture<List<ConnectorSplit>> batch = completedFuture(ImmutableList.of());
    private volatile boolean finished;

    public ChangeSplitSource(CloseableIterator<FileChange> changes, DataSize maxSplitSize)
    {
        this.changes = changes;
        this.packer = new SplitPacker(maxSplitSize);
    }

    @Override
    public CompletableFuture<List<ConnectorSplit>> getNextBatch(int maxSize, DynamicFilterSnapshot dynamicFilter)
    {
        batch = CompletableFuture.supplyAsync(() -> nextBatch(maxSize), ReadAhead.executor());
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
        finished = true;
        var _ = batch.whenComplete((_, _) -> changes.close());
    }

    private List<ConnectorSplit> nextBatch(int maxSize)
    {
        while (!finished && ready.size() < maxSize && changes.hasNext()) {
            add(changes.next());
        }
        boolean exhausted = finished || !changes.hasNext();
        if (exhausted) {
            packer.flush();
            takePacked();
        }
        List<ConnectorSplit> splits = ImmutableList.copyOf(Iterables.limit(Iterables.consumingIterable(ready), maxSize));
        if (exhausted && ready.isEmpty()) {
            finished = true;
        }
        return splits;
    }

    private void add(FileChange change)
    {
        FileRange file = FileRange.whole(change.file());
        if (change.origin().kind() == FileChange.Kind.REVISED) {
            ready.add(new ChangeSplit(change.origin(), new FileSplit(ImmutableList.of(file), REVISED_WEIGHT), change.previousVector()));
            return;
        }
        if (!change.origin().equals(origin)) {
            packer.flush();
            takePacked();
            origin = change.origin();
        }
        packer.add(file);
        takePacked();
    }

    private void takePacked()
    {
        Iterables.consumingIterable(packer.ready()).forEach(files -> ready.add(new ChangeSplit(origin, files, Optional.empty())));
    }
}
