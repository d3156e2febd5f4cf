package dev.silt.merge.cluster;

import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.PageBuilderStatus;
import io.trino.spi.type.Type;

import java.util.Arrays;
import java.util.List;

/**
 * Rows from anywhere in many pages. Copying them a column at a time lets the processor wait for many of them at once.
 */
final class PickedRows
{
    private static final int MAX_ROWS = 4096;

    private final List<Type> types;
    private final Page[] pages = new Page[MAX_ROWS];
    private final int[] positions = new int[MAX_ROWS];
    private final Block[] blocks = new Block[MAX_ROWS];
    private int count;
    private long estimatedBytes;

    PickedRows(List<Type> types)
    {
        this.types = types;
    }

    void add(Page page, int position)
    {
        pages[count] = page;
        positions[count++] = position;
        estimatedBytes += page.getSizeInBytes() / page.getPositionCount();
    }

    boolean isEmpty()
    {
        return count == 0;
    }

    boolean isFull()
    {
        return count == MAX_ROWS || estimatedBytes >= PageBuilderStatus.DEFAULT_MAX_PAGE_SIZE_IN_BYTES;
    }

    /**
     * Makes a page of the rows, and forgets them.
     */
    Page copy()
    {
        Block[] columns = new Block[types.size()];
        for (int channel = 0; channel < columns.length; channel++) {
            for (int row = 0; row < count; row++) {
                blocks[row] = pages[row].getBlock(channel);
            }
            BlockBuilder builder = types.get(channel).createBlockBuilder(null, count);
            for (int row = 0; row < count; row++) {
                builder.append(blocks[row].getUnderlyingValueBlock(), blocks[row].getUnderlyingValuePosition(positions[row]));
            }
            columns[channel] = builder.build();
        }
        Arrays.fill(pages, null);
        Arrays.fill(blocks, null);
        count = 0;
        estimatedBytes = 0;
        return new Page(columns);
    }
}
