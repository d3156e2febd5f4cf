package dev.silt.split;

import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.connector.SourcePage;
import jakarta.annotation.Nullable;

import java.util.Arrays;

/**
 * A number of equal rows, for a file that need not be opened.
 */
final class ConstantPages
        implements FilePages
{
    private static final int MAX_PAGE_ROWS = 64 * 1024;

    private final Block[] values;
    private long remaining;

    ConstantPages(Block[] values, long rows)
    {
        this.values = values;
        this.remaining = rows;
    }

    @Override
    @Nullable
    public SourcePage next()
    {
        if (remaining == 0) {
            return null;
        }
        int rows = (int) Math.min(remaining, MAX_PAGE_ROWS);
        remaining -= rows;
        return SourcePage.create(new Page(rows, Arrays.stream(values).map(value -> RunLengthEncodedBlock.create(value, rows)).toArray(Block[]::new)));
    }
}
