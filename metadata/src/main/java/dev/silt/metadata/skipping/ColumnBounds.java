package dev.silt.metadata.skipping;

import com.google.common.base.Suppliers;
import dev.silt.metadata.index.Derivations;
import dev.silt.metadata.index.FileGroup;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.type.Type;
import jakarta.annotation.Nullable;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;

import static io.airlift.slice.SizeOf.sizeOf;

/**
 * What the log says of one column in each file of a chunk. Whatever it does not say for sure is unknown.
 */
public final class ColumnBounds
        implements Derivations.Derived
{
    private static final long[] NO_NULLS = {};
    // Planning one query takes a few passes, and sorting would cost it more than it saves
    private static final int SEARCHES_BEFORE_SORTING = 4;

    private final Type type;
    private final ValueBlock lows;
    private final ValueBlock highs;
    private final long[] nullCounts;
    private final BitSet allNull;
    private final BitSet attained;
    // The files that bound the whole chunk; -1 when every file is all null
    private final int lowest;
    private final int highest;
    private final AtomicInteger searches = new AtomicInteger();
    private final Supplier<BoundsOrder> order;

    private ColumnBounds(Builder builder)
    {
        type = builder.type;
        lows = builder.lows.buildValueBlock();
        highs = builder.highs.buildValueBlock();
        nullCounts = Arrays.stream(builder.nullCounts).allMatch(count -> count == 0) ? NO_NULLS : builder.nullCounts;
        allNull = builder.allNull;
        attained = builder.attained;
        int[] all = IntStream.range(0, lows.getPositionCount()).toArray();
        lowest = extreme(lows, all, -1);
        highest = extreme(highs, all, 1);
        order = Suppliers.memoize(() -> new BoundsOrder(lows, highs, allNull));
    }

    /**
     * Over the physical rows; {@link RowCounts#UNKNOWN} if the log does not say.
     */
    public long nullCount(int position)
    {
        return nullCounts.length == 0 ? 0 : nullCounts[position];
    }

    public boolean isAllNull(int position)
    {
        return allNull.get(position);
    }

    /**
     * Whether the file's bounds are values that its writer saw, and not just limits. See also {@link RowCounts#isTight}.
     */
    public boolean isAttained(int position)
    {
        return attained.get(position);
    }

    /**
     * A value at or below all of these files'. Empty if one has no bound, or all are null.
     */
    public Optional<Object> low(int... positions)
    {
        return value(lows, extreme(lows, positions, -1));
    }

    /**
     * A value at or above all of these files'. For strings it need not be valid UTF-8.
     */
    public Optional<Object> high(int... positions)
    {
        return value(highs, extreme(highs, positions, 1));
    }

    @Override
    public long retainedBytes()
    {
        return lows.getRetainedSizeInBytes() + highs.getRetainedSizeInBytes() + sizeOf(nullCounts) + (allNull.size() + attained.size()) / Byte.SIZE
                + (long) lows.getPositionCount() * BoundsOrder.BYTES_PER_FILE + 256;
    }

    boolean mayHaveAnyNull()
    {
        return nullCounts.length > 0;
    }

    boolean anyOverlaps(KeyRanges ranges)
    {
        return lowest >= 0 && ranges.overlap(lows, lowest, highs, highest);
    }

    /**
     * Those of the files that are worth asking whether they overlap the ranges.
     */
    FileGroup candidates(KeyRanges ranges, FileGroup files)
    {
        boolean sorted = searches.get() >= SEARCHES_BEFORE_SORTING || searches.getAndIncrement() >= SEARCHES_BEFORE_SORTING;
        return sorted ? files.retain(order.get().candidates(ranges)) : files;
    }

    boolean overlaps(KeyRanges ranges, int position)
    {
        return ranges.overlap(lows, position, highs, position);
    }

    boolean isWithin(KeyRanges ranges, int position)
    {
        return ranges.contain(lows, highs, position);
    }

    private Optional<Object> value(ValueBlock keys, int position)
    {
        return position < 0 || keys.isNull(position) ? Optional.empty() : Optional.of(SortKeys.value(type, keys, position));
    }

    /**
     * The file with the farthest bound in one direction. An unknown bound is the farthest.
     */
    private int extreme(ValueBlock keys, int[] positions, int direction)
    {
        int best = -1;
        for (int position : positions) {
            if (allNull.get(position)) {
                continue;
            }
            if (keys.isNull(position)) {
                return position;
            }
            if (best < 0 || Integer.signum(SortKeys.compare(keys, position, keys, best)) == direction) {
                best = position;
            }
        }
        return best;
    }

    static final class Builder
    {
        private final Type type;
        private final BlockBuilder lows;
        private final BlockBuilder highs;
        private final long[] nullCounts;
        private final BitSet allNull = new BitSet(0);
        private final BitSet attained = new BitSet(0);

        Builder(Type type, int size)
        {
            this.type = type;
            this.lows = SortKeys.newBuilder(type, size);
            this.highs = SortKeys.newBuilder(type, size);
            this.nullCounts = new long[size];
        }

        void add(@Nullable Object low, @Nullable Object high, boolean isAttained, long nullCount, boolean isAllNull)
        {
            int position = lows.getPositionCount();
            SortKeys.append(type, lows, low);
            SortKeys.append(type, highs, high);
            nullCounts[position] = nullCount;
            allNull.set(position, isAllNull);
            attained.set(position, isAttained);
        }

        ColumnBounds build()
        {
            return new ColumnBounds(this);
        }
    }
}
