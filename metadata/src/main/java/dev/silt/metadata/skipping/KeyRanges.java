package dev.silt.metadata.skipping;

import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.predicate.SortedRangeSet;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;

import java.util.function.IntPredicate;

import static io.trino.spi.type.DoubleType.DOUBLE;
import static io.trino.spi.type.TypeUtils.readNativeValue;

/**
 * The sorted ranges of a filter, as {@link SortKeys}. A million values cost a file one binary search.
 */
final class KeyRanges
{
    // Each range's low end and then its high end; null is unbounded
    private final ValueBlock ends;
    private final boolean[] inclusive;

    KeyRanges(SortedRangeSet ranges)
    {
        Type type = ranges.getType();
        Block values = ranges.getSortedRanges();
        inclusive = ranges.getInclusive().clone();
        BlockBuilder keys = SortKeys.newBuilder(type, inclusive.length);
        for (int i = 0; i < inclusive.length; i++) {
            Object value = readNativeValue(type, values, i);
            if (value == null && i % 2 == 1 && TypeUtils.typeHasNaN(type)) {
                // NaN sorts last but is in no range
                value = type.equals(DOUBLE) ? (Object) Double.POSITIVE_INFINITY : (Object) (long) Float.floatToRawIntBits(Float.POSITIVE_INFINITY);
                inclusive[i] = true;
            }
            SortKeys.append(type, keys, value);
        }
        ends = keys.buildValueBlock();
    }

    /**
     * Whether a value from {@code low} to {@code high} can be in a range. A null bound is unknown.
     */
    boolean overlap(ValueBlock lows, int low, ValueBlock highs, int high)
    {
        int range = firstRangeReaching(lows, low);
        return range < inclusive.length / 2 && (highs.isNull(high) || startsAtOrBefore(range, highs, high));
    }

    /**
     * Whether every value between a file's bounds is in one range.
     */
    boolean contain(ValueBlock lows, ValueBlock highs, int position)
    {
        int range = firstRangeReaching(lows, position);
        return range < inclusive.length / 2
                && (lows.isNull(position) ? ends.isNull(2 * range) : startsAtOrBefore(range, lows, position))
                && (highs.isNull(position) ? ends.isNull(2 * range + 1) : reaches(range, highs, position));
    }

    /**
     * Whether all ranges start after a known bound.
     */
    boolean areAbove(ValueBlock keys, int position)
    {
        return !keys.isNull(position) && !startsAtOrBefore(0, keys, position);
    }

    /**
     * Whether all ranges end before a known bound.
     */
    boolean areBelow(ValueBlock keys, int position)
    {
        return !keys.isNull(position) && !reaches(inclusive.length / 2 - 1, keys, position);
    }

    /**
     * The first index that passes a test which all later ones pass too, or else the count.
     */
    static int firstWhere(int count, IntPredicate test)
    {
        int low = 0;
        int high = count;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (test.test(middle)) {
                high = middle;
            }
            else {
                low = middle + 1;
            }
        }
        return low;
    }

    private int firstRangeReaching(ValueBlock keys, int position)
    {
        return keys.isNull(position) ? 0 : firstWhere(inclusive.length / 2, range -> reaches(range, keys, position));
    }

    private boolean reaches(int range, ValueBlock keys, int position)
    {
        int end = 2 * range + 1;
        return ends.isNull(end) || Integer.signum(SortKeys.compare(ends, end, keys, position)) >= (inclusive[end] ? 0 : 1);
    }

    private boolean startsAtOrBefore(int range, ValueBlock keys, int position)
    {
        int start = 2 * range;
        return ends.isNull(start) || Integer.signum(SortKeys.compare(keys, position, ends, start)) >= (inclusive[start] ? 0 : 1);
    }
}
