package dev.silt.merge.file;

import dev.silt.metadata.action.AddFile;
import io.trino.spi.Page;
import io.trino.spi.PageBuilder;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.type.Type;
import jakarta.annotation.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The files of one partition. Its rows wait in memory until it is given an open file.
 */
final class PartitionWriter
{
    private final WriteContext context;
    private final FileLayout layout;
    private final Map<String, String> partitionValues;
    private final List<Type> types;
    private final List<Page> waiting = new ArrayList<>();
    private final List<AddFile> finished = new ArrayList<>();
    private long waitingBytes;
    private boolean gotRows;
    @Nullable
    private PageBuilder builder;
    @Nullable
    private DataFileWriter file;

    PartitionWriter(WriteContext context, FileLayout layout, List<Type> types, Map<String, String> partitionValues)
    {
        this.context = context;
        this.layout = layout;
        this.types = types;
        this.partitionValues = partitionValues;
    }

    /**
     * Collects rows into full pages, since a page that is spread over many partitions gives each only a few.
     */
    void add(Page page, int[] positions, int offset, int count)
    {
        if (builder == null) {
            builder = new PageBuilder(count, types);
        }
        gotRows = true;
        builder.declarePositions(count);
        for (int channel = 0; channel < types.size(); channel++) {
            Block block = page.getBlock(channel);
            BlockBuilder target = builder.getBlockBuilder(channel);
            for (int i = offset; i < offset + count; i++) {
                target.append(block.getUnderlyingValueBlock(), block.getUnderlyingValuePosition(positions[i]));
            }
        }
        if (builder.isFull()) {
            seal();
            if (file != null) {
                drain();
            }
        }
    }

    void write(Page page)
    {
        if (file == null) {
            file = new DataFileWriter(context, layout, partitionValues);
        }
        gotRows = true;
        file.write(page);
        if (file.size() >= context.options().targetFileSize().toBytes()) {
            closeFile();
        }
    }

    /**
     * Moves the waiting rows into a file.
     */
    void drain()
    {
        seal();
        waiting.forEach(this::write);
        waiting.clear();
        waitingBytes = 0;
    }

    /**
     * Writes out all rows and frees their memory. More may be added afterwards.
     */
    List<AddFile> finish()
    {
        drain();
        closeFile();
        return finished;
    }

    void abort()
    {
        if (file != null) {
            file.abort();
        }
    }

    boolean isOpen()
    {
        return file != null;
    }

    /**
     * Whether it has a file of a fair size, and has got no rows since this was last asked.
     */
    boolean pollIdle()
    {
        boolean idle = !gotRows && file != null && file.size() >= context.options().minIdleFileSize().toBytes();
        gotRows = false;
        return idle;
    }

    long waitingBytes()
    {
        return waitingBytes;
    }

    long unwrittenBytes()
    {
        return waitingBytes + (builder == null ? 0 : builder.getSizeInBytes()) + (file == null ? 0 : file.unwrittenBytes());
    }

    long retainedBytes()
    {
        return waitingBytes + (builder == null ? 0 : builder.getRetainedSizeInBytes()) + (file == null ? 0 : file.retainedBytes());
    }

    private void seal()
    {
        if (builder != null) {
            waiting.add(builder.build());
            waitingBytes += waiting.getLast().getRetainedSizeInBytes();
            builder = null;
        }
    }

    private void closeFile()
    {
        if (file != null) {
            finished.add(file.finish());
            file = null;
        }
    }
}
