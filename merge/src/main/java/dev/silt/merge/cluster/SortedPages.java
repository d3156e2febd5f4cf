package dev.silt.merge.cluster;

import io.trino.spi.Page;
import it.unimi.dsi.fastutil.longs.LongArrays;

import java.util.List;

/**
 * Sorts pages in memory. Equal rows keep their order.
 */
final class SortedPages
        implements RowCursor
{
    static final int BYTES_PER_ROW = (KEYS + 1) * Long.BYTES;

    private final Page[] pages;
    // The keys, and then each row's page above its position. They are sorted together, so the cursor reads them in order.
    private final long[][] columns;
    private int current = -1;

    SortedPages(List<Page> pages)
    {
        this.pages = pages.toArray(Page[]::new);
        this.columns = new long[KEYS + 1][pages.stream().mapToInt(Page::getPositionCount).reduce(0, Math::addExact)];
        int row = 0;
        for (int index = 0; index < pages.size(); index++) {
            Page page = pages.get(index);
            for (int position = 0; position < page.getPositionCount(); position++, row++) {
                for (int key = 0; key < KEYS; key++) {
                    columns[key][row] = RowCursor.key(page, position, key);
                }
                columns[KEYS][row] = (long) index << Integer.SIZE | position;
            }
        }
        LongArrays.radixSort(columns);
    }

    @Override
    public boolean advance()
    {
        return ++current < columns[KEYS].length;
    }

    @Override
    public Page page()
    {
        return pages[(int) (columns[KEYS][current] >>> Integer.SIZE)];
    }

    @Override
    public int position()
    {
        return (int) columns[KEYS][current];
    }

    @Override
    public long key(int index)
    {
        return columns[index][current];
    }
}
