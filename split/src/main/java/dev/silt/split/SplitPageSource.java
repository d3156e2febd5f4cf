package dev.silt.split;

import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.ReadAhead;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.metrics.Metrics;
import jakarta.annotation.Nullable;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;

import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;

/**
 * Reads the files of a split in turn, while the next ones are being fetched.
 */
public final class SplitPageSource
        implements ConnectorPageSource
{
    private static final int FILES_AHEAD = 16;

    private final AggregatedMemoryContext memory = newSimpleAggregatedMemoryContext();
    private final MemoryContext engineMemory;
    private final CloseableIterator<OpenFile> files;
    // Those fetched ahead too, which an early close must release
    private final Set<OpenFile> open = new HashSet<>();

    @Nullable
    private OpenFile current;
    private boolean finished;
    private long completedBytes;
    private long readNanos;
    private Metrics metrics = Metrics.EMPTY;

    private record OpenFile(FilePages pages, AggregatedMemoryContext memory) {}

    public <T> SplitPageSource(List<T> parts, BiFunction<T, AggregatedMemoryContext, FilePages> opener, MemoryContext engineMemory)
    {
        this(parts, FILES_AHEAD, opener, engineMemory);
    }

    public <T> SplitPageSource(List<T> parts, int filesAhead, BiFunction<T, AggregatedMemoryContext, FilePages> opener, MemoryContext engineMemory)
    {
        this.engineMemory = engineMemory;
        this.files = ReadAhead.map(parts.iterator(), filesAhead, part -> {
            AggregatedMemoryContext fileMemory = memory.newAggregatedMemoryContext();
            return track(new OpenFile(opener.apply(part, fileMemory), fileMemory));
        });
    }

    @Override
    @Nullable
    public SourcePage getNextSourcePage()
    {
        while (current != null || files.hasNext()) {
            if (current == null) {
                current = files.next();
            }
            SourcePage page = current.pages().next();
            engineMemory.setBytes(memory.getBytes());
            if (page != null) {
                return page;
            }
            finishCurrent();
        }
        close();
        return null;
    }

    @Override
    public synchronized boolean isFinished()
    {
        return finished;
    }

    @Override
    public long getCompletedBytes()
    {
        return completedBytes + (current == null ? 0 : current.pages().readBytes());
    }

    @Override
    public long getReadTimeNanos()
    {
        return readNanos + (current == null ? 0 : current.pages().readNanos());
    }

    @Override
    public Metrics getMetrics()
    {
        return current == null ? metrics : metrics.mergeWith(current.pages().metrics());
    }

    @Override
    public synchronized void close()
    {
        finished = true;
        files.close();
        if (current != null) {
            finishCurrent();
        }
        open.forEach(file -> file.pages().close());
        open.clear();
        engineMemory.setBytes(0);
    }

    private synchronized OpenFile track(OpenFile file)
    {
        if (finished) {
            file.pages().close();
        }
        else {
            open.add(file);
        }
        return file;
    }

    private synchronized void finishCurrent()
    {
        completedBytes = getCompletedBytes();
        readNanos = getReadTimeNanos();
        metrics = getMetrics();
        OpenFile file = current;
        current = null;
        open.remove(file);
        file.pages().close();
        file.memory().close();
    }
}
