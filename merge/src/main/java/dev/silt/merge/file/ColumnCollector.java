package dev.silt.merge.file;

import dev.silt.metadata.schema.PortableBounds;
import dev.silt.metadata.schema.StatisticsJson;
import io.trino.spi.block.Block;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import jakarta.annotation.Nullable;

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
        if (block instanceof LongArrayBlock longs && ordered && !(type instanceof DoubleType) && !longs.mayHaveNull() && longs.getPositionCount() > 0) {
            addLongs(longs);
            return;
        }
        ValueBlock values = block.getUnderlyingValueBlock();
        int lowest = -1;
        int highest = -1;
        long lowPrefix = 0;
        long highPrefix = 0;
        for (int i = 0; i < block.getPositionCount(); i++) {
            int position = block.getUnderlyingValuePosition(i);
            if (values.isNull(position)) {
                nullCount++;
            }
            // A dictionary repeats positions
            else if (ordered && position != lowest && position != highest) {
                long prefix = BlockOrder.prefix(type, values, position);
                if (highest < 0 || prefix > highPrefix || (prefix == highPrefix && BlockOrder.compare(type, values, position, values, highest) > 0)) {
                    highest = position;
                    highPrefix = prefix;
                }
                if (lowest < 0 || prefix < lowPrefix || (prefix == lowPrefix && BlockOrder.compare(type, values, position, values, lowest) < 0)) {
                    lowest = position;
                    lowPrefix = prefix;
                }
            }
        }
        if (lowest >= 0) {
            widen(values, lowest, highest);
        }
    }

    // The commonest case, in a loop that sees one kind of block
    private void addLongs(LongArrayBlock values)
    {
        int lowest = 0;
        int highest = 0;
        long low = values.getLong(0);
        long high = low;
        for (int position = 1; position < values.getPositionCount(); position++) {
            long value = values.getLong(position);
            if (value < low) {
                low = value;
                lowest = position;
            }
            else if (value > high) {
                high = value;
                highest = position;
            }
        }
        widen(values, lowest, highest);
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
