package dev.silt.merge.cluster;

import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.PageBuilderStatus;
import io.trino.spi.type.FixedWidthType;
import io.trino.spi.type.Type;

import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * Rows from anywhere in many pages. Copying them a column at a time lets the processor wait for many of them at once.
 */
final class PickedRows
{
    private static final int MAX_ROWS = 4096;
    private static final int MAX_BYTES = PageBuilderStatus.DEFAULT_MAX_PAGE_SIZE_IN_BYTES;

    private final List<Type> types;
    private final Page[] pages = new Page[MAX_ROWS];
    private final int[] positions = new int[MAX_ROWS];
    private int count;
    // The rows' share of the pages that they keep in memory
    private long heldBytes;

    PickedRows(List<Type> types)
    {
        this.types = types;
    }

    void add(Page page, int position)
    {
        pages[count] = page;
        positions[count++] = position;
        heldBytes += page.getSizeInBytes() / page.getPositionCount();
    }

    boolean isEmpty()
    {
        return count == 0;
    }

    boolean isFull()
    {
        return count == MAX_ROWS || heldBytes >= MAX_BYTES;
    }

    /**
     * Passes on the rows in pages of the usual size, and forgets them.
     */
    void copyTo(Consumer<Page> consumer)
    {
        long[] sizes = sizes();
        int start = 0;
        long bytes = 0;
        for (int row = 0; row < count; row++) {
            bytes += sizes[row];
            if (bytes >= MAX_BYTES || row == count - 1) {
                consumer.accept(copy(start, row + 1));
                start = row + 1;
                bytes = 0;
            }
        }
        Arrays.fill(pages, null);
        count = 0;
        heldBytes = 0;
    }

    // A page's own size says little of a row's, as when a dictionary repeats one long value
    private long[] sizes()
    {
        long[] sizes = new long[count];
        for (int channel = 0; channel < types.size(); channel++) {
            int fixed = types.get(channel) instanceof FixedWidthType type ? type.getFixedSize() : 0;
            for (int row = 0; row < count; row++) {
                sizes[row] += fixed > 0 ? fixed : size(pages[row].getBlock(channel), positions[row]);
            }
        }
        return sizes;
    }

    private static long size(Block block, int position)
    {
        return block.getUnderlyingValueBlock().getRegionSizeInBytes(block.getUnderlyingValuePosition(position), 1);
    }

    private Page copy(int start, int end)
    {
        Block[] columns = new Block[types.size()];
        Block[] blocks = new Block[end - start];
        for (int channel = 0; channel < columns.length; channel++) {
            for (int i = 0; i < blocks.length; i++) {
                blocks[i] = pages[start + i].getBlock(channel);
            }
            BlockBuilder builder = types.get(channel).createBlockBuilder(null, blocks.length);
            for (int i = 0; i < blocks.length; i++) {
                builder.append(blocks[i].getUnderlyingValueBlock(), blocks[i].getUnderlyingValuePosition(positions[start + i]));
            }
            columns[channel] = builder.build();
        }
        return new Page(columns);
    }
}
