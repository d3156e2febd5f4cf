package dev.silt.merge.cluster;

import io.trino.spi.Page;
import it.unimi.dsi.fastutil.ints.IntArrays;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

import static java.lang.Math.multiplyExact;

/**
 * Sorts pages in memory. Equal rows keep their order.
 */
final class SortedPages
        implements RowCursor
{
    static final int BYTES_PER_ROW = KEYS * Long.BYTES + 4 * Integer.BYTES;

    private final List<Page> pages;
    private final int[] pageOfRow;
    private final int[] positionOfRow;
    private final int[] order;
    private int next;
    private int current;

    SortedPages(List<Page> pages)
    {
        int count = pages.stream().mapToInt(Page::getPositionCount).reduce(0, Math::addExact);
        this.pages = pages;
        this.pageOfRow = new int[count];
        this.positionOfRow = new int[count];
        this.order = IntStream.range(0, count).toArray();
        long[] keys = new long[multiplyExact(count, KEYS)];
        for (int page = 0; page < pages.size(); page++) {
            for (int position = 0; position < pages.get(page).getPositionCount(); position++, current++) {
                pageOfRow[current] = page;
                positionOfRow[current] = position;
                for (int index = 0; index < KEYS; index++) {
                    keys[current * KEYS + index] = key(index);
                }
            }
        }
        IntArrays.mergeSort(order, (left, right) -> Arrays.compare(keys, left * KEYS, (left + 1) * KEYS, keys, right * KEYS, (right + 1) * KEYS));
    }

    @Override
    public boolean advance()
    {
        if (next == order.length) {
            return false;
        }
        current = order[next++];
        return true;
    }

    @Override
    public Page page()
    {
        return pages.get(pageOfRow[current]);
    }

    @Override
    public int position()
    {
        return positionOfRow[current];
    }
}
