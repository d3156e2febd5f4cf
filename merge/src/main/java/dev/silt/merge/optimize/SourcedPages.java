package dev.silt.merge.optimize;

import dev.silt.split.FilePages;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.connector.SourcePage;
import jakarta.annotation.Nullable;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Optional;
import java.util.Queue;

import static io.trino.spi.type.BigintType.BIGINT;

/**
 * The pages of a file, whose last column of positions becomes one of {@link Sources}. The first are decoded at once,
 * by the thread that opens the file, so that small files are decoded side by side.
 */
final class SourcedPages
        implements FilePages
{
    static final long DECODED_BYTES = 1024 * 1024;

    private final FilePages pages;
    private final int file;
    private final Queue<Page> decoded = new ArrayDeque<>();
    private boolean ended;

    SourcedPages(FilePages pages, int file, AggregatedMemoryContext memory)
    {
        this.pages = pages;
        this.file = file;
        try {
            long bytes = 0;
            for (Page page; bytes < DECODED_BYTES && (page = decode()) != null; bytes += page.getRetainedSizeInBytes()) {
                decoded.add(page);
            }
            var _ = memory.newLocalMemoryContext(SourcedPages.class.getSimpleName()).setBytes(bytes);
        }
        catch (RuntimeException e) {
            pages.close();
            throw e;
        }
    }

    @Override
    @Nullable
    public SourcePage next()
    {
        Page page = decoded.isEmpty() ? decode() : decoded.remove();
        return page == null ? null : SourcePage.create(page);
    }

    @Override
    public long readBytes()
    {
        return pages.readBytes();
    }

    @Override
    public long readNanos()
    {
        return pages.readNanos();
    }

    @Override
    public void close()
    {
        pages.close();
    }

    @Nullable
    private Page decode()
    {
        SourcePage page = ended ? null : pages.next();
        if (page == null) {
            ended = true;
            return null;
        }
        Block[] blocks = new Block[page.getChannelCount()];
        Arrays.setAll(blocks, page::getBlock);
        Block positions = blocks[blocks.length - 1];
        long[] sources = new long[page.getPositionCount()];
        Arrays.setAll(sources, row -> Sources.of(file, (int) BIGINT.getLong(positions, row)));
        blocks[blocks.length - 1] = new LongArrayBlock(sources.length, Optional.empty(), sources);
        return new Page(blocks);
    }
}
