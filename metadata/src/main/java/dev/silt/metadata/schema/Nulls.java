package dev.silt.metadata.schema;

import io.trino.spi.block.Block;

import java.util.stream.IntStream;

/**
 * Exact answers on a block's nulls. {@link Block#hasNull} also counts dictionary entries that no position uses.
 */
public final class Nulls
{
    private Nulls() {}

    public static boolean any(Block block)
    {
        return block.mayHaveNull() && IntStream.range(0, block.getPositionCount()).anyMatch(block::isNull);
    }

    public static boolean all(Block block)
    {
        return IntStream.range(0, block.getPositionCount()).allMatch(block::isNull);
    }
}
