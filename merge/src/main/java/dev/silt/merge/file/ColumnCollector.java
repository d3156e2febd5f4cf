package dev.silt.merge.file;

import dev.silt.metadata.schema.PortableBounds;
import dev.silt.metadata.schema.StatisticsJson;
import io.trino.spi.block.Bitmap;
import io.trino.spi.block.Block;
import io.trino.spi.block.DictionaryBlock;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import jakarta.annotation.Nullable;

import java.util.Arrays;
import java.util.Optional;

import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.TypeUtils.readNativeValue;

/**
 * The bounds and the null count of one leaf column, over the blocks of a file.
 */
final class ColumnCollector
{
    private final Type type;
    private final boolean ordered;
    @Nullable
    private ValueBlock min;
    @Nullable
    private ValueBlock max;
    private long nullCount;

    ColumnCollector(Type type)
    {
        this.type = type;
        this.ordered = StatisticsJson.hasBounds(type) && !type.equals(BOOLEAN);
    }

    void add(Block block)
    {
        ValueBlock values = block.getUnderlyingValueBlock();
        int[] positions = presentPositions(block);
        nullCount += block.getPositionCount() - positions.length;
        if (!ordered || positions.length == 0) {
            return;
        }
        long[] prefixes = BlockOrder.prefixes(type, values, positions);
        int lowest = 0;
        int highest = 0;
        for (int i = 1; i < prefixes.length; i++) {
            if (prefixes[i] > prefixes[highest] || (prefixes[i] == prefixes[highest] && breakTie(values, positions[i], positions[highest]) > 0)) {
                highest = i;
            }
            else if (prefixes[i] < prefixes[lowest] || (prefixes[i] == prefixes[lowest] && breakTie(values, positions[i], positions[lowest]) < 0)) {
                lowest = i;
            }
        }
        widen(values, positions[lowest], positions[highest]);
    }

    private int breakTie(ValueBlock values, int left, int right)
    {
        // A dictionary repeats positions
        return left == right || BlockOrder.isPrefixExact(values, left) ? 0 : BlockOrder.compare(type, values, left, values, right);
    }

    /**
     * Where the underlying block holds each value that is not null.
     */
    private static int[] presentPositions(Block block)
    {
        int[] positions = new int[block.getPositionCount()];
        if (block instanceof DictionaryBlock dictionary) {
            System.arraycopy(dictionary.getRawIds(), dictionary.getRawIdsOffset(), positions, 0, positions.length);
        }
        else if (block instanceof ValueBlock) {
            for (int i = 0; i < positions.length; i++) {
                positions[i] = i;
            }
        }
        Bitmap validity = block.getUnderlyingValueBlock().getValidityBitmap().orElse(null);
        if (validity == null) {
            return positions;
        }
        int count = 0;
        for (int position : positions) {
            if (Bitmap.isSet(validity.getRawWords(), validity.getRawBitOffset(), position)) {
                positions[count++] = position;
            }
        }
        return Arrays.copyOf(positions, count);
    }

    private void widen(ValueBlock values, int lowest, int highest)
    {
        min = min == null || BlockOrder.compare(type, values, lowest, min, 0) < 0 ? values.getSingleValueBlock(lowest) : min;
        max = max == null || BlockOrder.compare(type, values, highest, max, 0) > 0 ? values.getSingleValueBlock(highest) : max;
    }

    Type type()
    {
        return type;
    }

    long nullCount()
    {
        return nullCount;
    }

    /**
     * A bound that every Delta reader takes the right way, if there is one.
     */
    Optional<Object> bound(boolean upper)
    {
        // NaN sorts last. Engines disagree on which comparisons it passes, so a file that has one gets no bounds.
        if (max == null || TypeUtils.isFloatingPointNaN(type, readNativeValue(type, max, 0))) {
            return Optional.empty();
        }
        return PortableBounds.of(type, readNativeValue(type, upper ? max : min, 0), upper);
    }
}
