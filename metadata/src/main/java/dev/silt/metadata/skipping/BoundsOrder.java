package dev.silt.metadata.skipping;

import io.trino.spi.block.ValueBlock;
import it.unimi.dsi.fastutil.shorts.ShortArrayList;
import it.unimi.dsi.fastutil.shorts.ShortArrays;

import java.util.Arrays;
import java.util.BitSet;

/**
 * A chunk's files in the order of their lower bounds. Spark's checkpoints list files in no order, so the bounds of a whole chunk rule nothing out,
 * and without this a lookup would look at every file.
 */
final class BoundsOrder
{
    static final int BYTES_PER_FILE = 2 * Short.BYTES;

    private final ValueBlock lows;
    private final ValueBlock highs;
    private final short[] byLow;
    // Of the files up to each index, the one with the greatest upper bound
    private final short[] farthest;

    /**
     * @param lows null where unknown, as are the highs
     * @param withoutValues the files to leave out
     */
    BoundsOrder(ValueBlock lows, ValueBlock highs, BitSet withoutValues)
    {
        this.lows = lows;
        this.highs = highs;
        ShortArrayList files = new ShortArrayList();
        for (int position = withoutValues.nextClearBit(0); position < lows.getPositionCount(); position = withoutValues.nextClearBit(position + 1)) {
            files.add((short) position);
        }
        byLow = files.toShortArray();
        ShortArrays.unstableSort(byLow, (left, right) -> compare(lows, left, right, -1));
        short[] reach = byLow.clone();
        for (int index = 1; index < reach.length; index++) {
            if (compare(highs, reach[index - 1], reach[index], 1) > 0) {
                reach[index] = reach[index - 1];
            }
        }
        farthest = Arrays.equals(reach, byLow) ? byLow : reach;
    }

    /**
     * At least the files whose bounds overlap one of the ranges.
     */
    BitSet candidates(KeyRanges ranges)
    {
        int start = KeyRanges.firstWhere(byLow.length, index -> !ranges.areAbove(highs, farthest[index]));
        BitSet candidates = new BitSet(0);
        for (int index = start; index < byLow.length && !ranges.areBelow(lows, byLow[index]); index++) {
            candidates.set(byLow[index]);
        }
        return candidates;
    }

    /**
     * @param unknown the side that an unknown bound sorts on
     */
    private static int compare(ValueBlock keys, int left, int right, int unknown)
    {
        if (keys.isNull(left) || keys.isNull(right)) {
            return unknown * Boolean.compare(keys.isNull(left), keys.isNull(right));
        }
        return SortKeys.compare(keys, left, keys, right);
    }
}
