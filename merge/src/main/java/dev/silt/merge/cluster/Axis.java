package dev.silt.merge.cluster;

import dev.silt.merge.file.BlockOrder;
import io.airlift.slice.Slice;
import io.trino.spi.block.Block;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.block.VariableWidthBlockBuilder;
import io.trino.spi.type.Type;
import it.unimi.dsi.fastutil.ints.IntArrays;

import java.util.stream.IntStream;

/**
 * Places a column's values by their rank in a sample, so that skew and scale do not matter. Null comes first.
 */
final class Axis
{
    // Statistics tell texts apart by fewer
    private static final int TEXT_BYTES = 128;

    private Axis() {}

    /**
     * Evenly spaced values of a sample, in order.
     */
    static Block quantiles(Type type, ValueBlock sample, int count)
    {
        int[] order = IntStream.range(0, sample.getPositionCount()).toArray();
        IntArrays.unstableSort(order, (left, right) -> compare(type, sample, left, sample, right));
        int size = Math.min(count, order.length);
        return sample.copyPositions(IntStream.range(0, size).map(index -> order[(int) ((2L * index + 1) * order.length / (2L * size))]).toArray(), 0, size);
    }

    /**
     * Numbers of that many bits. A frequent value gets the middle of its ranks.
     */
    static int[] coordinates(Type type, Block quantiles, Block values, int bits)
    {
        ValueBlock marks = (ValueBlock) quantiles;
        Block block = shortened(values);
        ValueBlock underlying = block.getUnderlyingValueBlock();
        int count = marks.getPositionCount();
        int[] coordinates = new int[block.getPositionCount()];
        for (int row = 0; row < coordinates.length; row++) {
            int position = block.getUnderlyingValuePosition(row);
            int lower = search(type, marks, 0, underlying, position, 0);
            int upper = lower < count && compare(type, marks, lower, underlying, position) == 0 ? search(type, marks, lower, underlying, position, 1) : lower;
            coordinates[row] = (int) (((long) (lower + upper) << bits) / (2L * count + 1));
        }
        return coordinates;
    }

    static Block shortened(Block block)
    {
        if (!(block.getUnderlyingValueBlock() instanceof VariableWidthBlock texts) || IntStream.range(0, texts.getPositionCount()).allMatch(row -> texts.getSliceLength(row) <= TEXT_BYTES)) {
            return block;
        }
        VariableWidthBlockBuilder builder = new VariableWidthBlockBuilder(null, block.getPositionCount(), TEXT_BYTES);
        for (int row = 0; row < block.getPositionCount(); row++) {
            if (block.isNull(row)) {
                builder.appendNull();
            }
            else {
                Slice text = texts.getSlice(block.getUnderlyingValuePosition(row));
                builder.writeEntry(text, 0, Math.min(text.length(), TEXT_BYTES));
            }
        }
        return builder.build();
    }

    /**
     * The first mark whose comparison with the value is at least {@code comparison}.
     */
    private static int search(Type type, ValueBlock marks, int from, ValueBlock values, int position, int comparison)
    {
        int low = from;
        int high = marks.getPositionCount();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (compare(type, marks, middle, values, position) < comparison) {
                low = middle + 1;
            }
            else {
                high = middle;
            }
        }
        return low;
    }

    private static int compare(Type type, ValueBlock left, int leftPosition, ValueBlock right, int rightPosition)
    {
        boolean leftNull = left.isNull(leftPosition);
        boolean rightNull = right.isNull(rightPosition);
        return leftNull || rightNull ? Boolean.compare(rightNull, leftNull) : BlockOrder.compare(type, left, leftPosition, right, rightPosition);
    }
}
