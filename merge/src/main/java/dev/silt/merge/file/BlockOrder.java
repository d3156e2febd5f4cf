package dev.silt.merge.file;

import io.airlift.slice.Slice;
import io.trino.spi.block.Fixed12Block;
import io.trino.spi.block.Int128ArrayBlock;
import io.trino.spi.block.IntArrayBlock;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.type.DateTimeEncoding;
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

    /**
     * A number that is cheaper to compare: if one value's is less than another's, so is the value.
     */
    static long prefix(Type type, ValueBlock block, int position)
    {
        return switch (block) {
            case LongArrayBlock longs when type instanceof DoubleType -> {
                long bits = Double.doubleToLongBits(Double.longBitsToDouble(longs.getLong(position)));
                yield bits ^ (bits >> (Long.SIZE - 1) & Long.MAX_VALUE);
            }
            case LongArrayBlock longs -> longs.getLong(position);
            case IntArrayBlock integers when !(type instanceof RealType) -> integers.getInt(position);
            case Fixed12Block timestamps -> DateTimeEncoding.unpackMillisUtc(timestamps.getFixed12First(position));
            case VariableWidthBlock strings -> firstBytes(strings.getRawSlice(), strings.getRawSliceOffset(position), strings.getSliceLength(position)) ^ Long.MIN_VALUE;
            default -> 0;
        };
    }

    private static long firstBytes(Slice bytes, int offset, int length)
    {
        if (length >= Long.BYTES) {
            return Long.reverseBytes(bytes.getLong(offset));
        }
        long result = 0;
        for (int i = 0; i < length; i++) {
            result |= (long) bytes.getUnsignedByte(offset + i) << (Byte.SIZE * (Long.BYTES - 1 - i));
        }
        return result;
    }
}
