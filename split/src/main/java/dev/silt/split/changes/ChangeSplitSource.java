package dev.silt.split.changes;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import dev.silt.metadata.changes.FileChange;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.split.FileRange;
import dev.silt.split.FileSplit;
import dev.silt.split.SplitBatches;
import dev.silt.split.SplitPacker;
import io.airlift.units.DataSize;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.DynamicFilterSnapshot;

import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * The splits of a change feed. It goes through the log no faster than the engine takes them.
 */
public final class ChangeSplitSource
        implements ConnectorSplitSource
{
    // Few of a revised file's rows are read
    private static final double REVISED_WEIGHT = 0.1;

    private final SplitBatches batches;

    public ChangeSplitSource(Supplier<CloseableIterator<FileChange>> changes, DataSize maxSplitSize)
    {
        this.batches = new SplitBatches(() -> changes.get().pipe(files -> splits(Iterators.peekingIterator(files), maxSplitSize)));
    }

    @Override
    public CompletableFuture<List<ConnectorSplit>> getNextBatch(int maxSize, DynamicFilterSnapshot dynamicFilter)
    {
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

    private static Iterator<ChangeSplit> splits(PeekingIterator<FileChange> changes, DataSize maxSplitSize)
    {
        return Iterators.concat(takeWhile(changes::hasNext, () -> nextRun(changes, maxSplitSize)));
    }

    /**
     * The splits of the next files that may share one: those of one origin.
     */
    private static Iterator<ChangeSplit> nextRun(PeekingIterator<FileChange> changes, DataSize maxSplitSize)
    {
        FileChange.Origin origin = changes.peek().origin();
        if (origin.kind() == FileChange.Kind.REVISED) {
            FileChange change = changes.next();
            return Iterators.singletonIterator(new ChangeSplit(origin, new FileSplit(ImmutableList.of(FileRange.whole(change.file())), REVISED_WEIGHT), change.previousVector()));
        }
        Iterator<FileRange> files = takeWhile(() -> changes.hasNext() && changes.peek().origin().equals(origin), () -> FileRange.whole(changes.next().file()));
        return Iterators.transform(new SplitPacker(files, maxSplitSize), split -> new ChangeSplit(origin, split, Optional.empty()));
    }

    private static <T> Iterator<T> takeWhile(BooleanSupplier hasNext, Supplier<T> next)
    {
        return new AbstractIterator<>()
        {
            @Override
            protected T computeNext()
            {
                return hasNext.getAsBoolean() ? next.get() : endOfData();
            }
        };
    }
}
