package dev.silt.split;

import dev.silt.metadata.parquet.ParquetScan;
import dev.silt.metadata.parquet.RowRange;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.IntArrayBlock;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.connector.SourcePage;
import jakarta.annotation.Nullable;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import java.util.function.ToLongFunction;

import static io.airlift.slice.SizeOf.instanceSize;
import static io.airlift.slice.SizeOf.sizeOf;

/**
 * Some rows of a Parquet batch. A column is decoded only if the engine asks for it.
 */
final class FilePage
        implements SourcePage
{
    private static final int INSTANCE_SIZE = instanceSize(FilePage.class);

    private final ParquetScan.Batch batch;
    private final List<ColumnSource> sources;
    private final Function<Exception, TrinoException> errors;
    private final Block[] blocks;
    @Nullable
    private int[] selection;

    /**
     * @param selection the rows of the batch to show; null for all
     */
    FilePage(ParquetScan.Batch batch, @Nullable int[] selection, List<ColumnSource> sources, Function<Exception, TrinoException> errors)
    {
        this.batch = batch;
        this.selection = selection;
        this.sources = sources;
        this.errors = errors;
        this.blocks = new Block[sources.size()];
    }

    ParquetScan.Batch batch()
    {
        return batch;
    }

    /**
     * Narrows a block of the whole batch to this page's rows.
     */
    Block select(Block block)
    {
        if (selection == null) {
            return block;
        }
        // A view over fixed-width values would cost the engine more than this copy, and over few rows would pin the whole batch
        boolean copy = block instanceof LongArrayBlock || block instanceof IntArrayBlock || (block instanceof ValueBlock && selection.length * 4 < block.getPositionCount());
        return copy ? block.copyPositions(selection, 0, selection.length) : block.getPositions(selection, 0, selection.length);
    }

    Block physicalPositions()
    {
        long[] positions = new long[batch.size()];
        int row = 0;
        for (RowRange range : batch.ranges()) {
            long shift = range.start() - row;
            for (int end = row + (int) range.length(); row < end; row++) {
                positions[row] = row + shift;
            }
        }
        return select(new LongArrayBlock(positions.length, Optional.empty(), positions));
    }

    @Override
    public int getPositionCount()
    {
        return selection == null ? batch.size() : selection.length;
    }

    @Override
    public int getChannelCount()
    {
        return blocks.length;
    }

    @Override
    public Block getBlock(int channel)
    {
        if (blocks[channel] == null) {
            try {
                blocks[channel] = sources.get(channel).load(this);
            }
            catch (RuntimeException e) {
                throw errors.apply(e);
            }
        }
        return blocks[channel];
    }

    @Override
    public Page getPage()
    {
        Arrays.setAll(blocks, this::getBlock);
        return new Page(getPositionCount(), blocks);
    }

    @Override
    public void selectPositions(int[] positions, int offset, int size)
    {
        int[] chosen = Arrays.copyOfRange(positions, offset, offset + size);
        for (int channel = 0; channel < blocks.length; channel++) {
            if (blocks[channel] != null) {
                blocks[channel] = blocks[channel].getPositions(chosen, 0, size);
            }
        }
        int[] previous = selection;
        selection = previous == null ? chosen : Arrays.stream(chosen).map(position -> previous[position]).toArray();
    }

    @Override
    public long getSizeInBytes()
    {
        return sumOverLoaded(Block::getSizeInBytes);
    }

    @Override
    public long getRetainedSizeInBytes()
    {
        return INSTANCE_SIZE + sizeOf(selection) + sumOverLoaded(Block::getRetainedSizeInBytes);
    }

    @Override
    public void retainedBytesForEachPart(ObjLongConsumer<Object> consumer)
    {
        consumer.accept(this, INSTANCE_SIZE + sizeOf(selection));
        for (Block block : blocks) {
            if (block != null) {
                block.retainedBytesForEachPart(consumer);
            }
        }
    }

    private long sumOverLoaded(ToLongFunction<Block> size)
    {
        long sum = 0;
        for (Block block : blocks) {
            sum += block == null ? 0 : size.applyAsLong(block);
        }
        return sum;
    }
}
