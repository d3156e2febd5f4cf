package dev.silt.merge.cluster;

import io.trino.spi.Page;
import io.trino.spi.type.Type;

import java.util.List;
import java.util.function.Consumer;

import static io.trino.spi.type.BigintType.BIGINT;

/**
 * Rows in the order of their last three columns, which are numbers that are never null.
 */
interface RowCursor
        extends AutoCloseable
{
    int KEYS = 3;

    /**
     * Moves to the next row, and at first to the first.
     */
    boolean advance();

    Page page();

    int position();

    @Override
    default void close() {}

    default long key(int index)
    {
        return key(page(), position(), index);
    }

    static long key(Page page, int position, int index)
    {
        return BIGINT.getLong(page.getBlock(page.getChannelCount() - KEYS + index), position);
    }

    /**
     * Copies the remaining rows into pages, none of which has two values of the first key, and closes the cursor.
     */
    default void drain(List<Type> types, Consumer<Page> consumer)
    {
        try (RowCursor _ = this) {
            PickedRows rows = new PickedRows(types);
            long group = 0;
            while (advance()) {
                long next = key(0);
                if (rows.isFull() || (next != group && !rows.isEmpty())) {
                    rows.copyTo(consumer);
                }
                group = next;
                rows.add(page(), position());
            }
            if (!rows.isEmpty()) {
                rows.copyTo(consumer);
            }
        }
    }
}
