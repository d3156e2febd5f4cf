package dev.silt.merge.file;

import io.trino.spi.block.Fixed12Block;
import io.trino.spi.block.Int128ArrayBlock;
import io.trino.spi.block.IntArrayBlock;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.RealType;
import io.trino.spi.type.Type;

/**
 * The order of the values that statistics give bounds for.
 */
public final class BlockOrder
{
    private BlockOrder() {}

    /**
     * Neither may be null. NaN comes last.
     */
    public static int compare(Type type, ValueBlock left, int leftPosition, ValueBlock right, int rightPosition)
    {
        return switch (left) {
            case LongArrayBlock longs -> {
                long first = longs.getLong(leftPosition);
                long second = ((LongArrayBlock) right).getLong(rightPosition);
                yield type instanceof DoubleType ? Double.compare(Double.longBitsToDouble(first), Double.longBitsToDouble(second)) : Long.compare(first, second);
            }
            case IntArrayBlock integers -> {
                int first = integers.getInt(leftPosition);
                int second = ((IntArrayBlock) right).getInt(rightPosition);
                yield type instanceof RealType ? Float.compare(Float.intBitsToFloat(first), Float.intBitsToFloat(second)) : Integer.compare(first, second);
            }
            case VariableWidthBlock strings -> strings.getSlice(leftPosition).compareTo(((VariableWidthBlock) right).getSlice(rightPosition));
            case Int128ArrayBlock decimals -> decimals.getInt128(leftPosition).compareTo(((Int128ArrayBlock) right).getInt128(rightPosition));
            case Fixed12Block _ -> ((LongTimestampWithTimeZone) type.getObject(left, leftPosition)).compareTo((LongTimestampWithTimeZone) type.getObject(right, rightPosition));
            default -> Long.compare(type.getLong(left, leftPosition), type.getLong(right, rightPosition));
        };
    }
}
