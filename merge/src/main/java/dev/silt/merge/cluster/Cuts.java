package dev.silt.merge.cluster;

import com.google.common.collect.ImmutableList;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/**
 * Cuts sampled keys into slices of about equal size, at the roundest keys. A slice that reached over the edge
 * of one of the curve's boxes would have the bounds of both.
 */
final class Cuts
{
    // How far a slice may be from the mean size, as a share of it
    private static final double SLACK = 0.2;

    private final long[] keys;
    private final List<Long> cuts = new ArrayList<>();

    private Cuts(long[] keys)
    {
        this.keys = keys;
    }

    /**
     * At most one less than the number of slices, in ascending order.
     */
    static List<Long> of(long[] sortedKeys, int slices)
    {
        Cuts result = new Cuts(sortedKeys);
        result.cut(0, sortedKeys.length, slices);
        return ImmutableList.copyOf(result.cuts);
    }

    private void cut(int from, int to, int wanted)
    {
        int slices = Math.min(wanted, to - from);
        if (slices < 2) {
            return;
        }
        double size = (double) (to - from) / slices;
        int margin = Math.max(1, (int) ((1 - SLACK) * size));
        int reach = Math.max(1, (int) ((1 + SLACK) * size));
        OptionalLong roundest = roundest(from + margin, to - margin);
        if (roundest.isEmpty()) {
            return;
        }
        long key = roundest.getAsLong();
        int index = indexOf(key, from, to);
        // A side that is too large for one slice and too small for two
        if (index - from > reach && index - from <= 1.5 * size) {
            key = roundest(from + margin, from + reach).orElse(key);
        }
        else if (to - index > reach && to - index <= 1.5 * size) {
            key = roundest(to - reach, to - margin).orElse(key);
        }
        index = indexOf(key, from, to);
        int before = Math.clamp(Math.round((index - from) / size), 1, slices - 1);
        cut(from, index, before);
        cuts.add(key);
        cut(index, to, slices - before);
    }

    /**
     * The key with the most trailing zeros that cuts before one of these indexes.
     */
    private OptionalLong roundest(int first, int last)
    {
        long difference = keys[first - 1] ^ keys[last];
        return difference == 0 ? OptionalLong.empty() : OptionalLong.of(keys[last] & -Long.highestOneBit(difference));
    }

    private int indexOf(long key, int from, int to)
    {
        int low = from;
        int high = to;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (keys[middle] < key) {
                low = middle + 1;
            }
            else {
                high = middle;
            }
        }
        return low;
    }
}
