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

import java.util.Arrays;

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
     * Numbers that are cheaper to compare: if one value's is less than another's, so is the value. Each kind of block has a loop of its own, for speed.
     */
    static long[] prefixes(Type type, ValueBlock block, int[] positions)
    {
        long[] prefixes = new long[positions.length];
        switch (block) {
            case LongArrayBlock longs -> {
                boolean isDouble = type instanceof DoubleType;
                for (int i = 0; i < prefixes.length; i++) {
                    long bits = longs.getLong(positions[i]);
                    prefixes[i] = isDouble ? prefix(Double.longBitsToDouble(bits)) : bits;
                }
            }
            case IntArrayBlock integers -> {
                boolean isReal = type instanceof RealType;
                for (int i = 0; i < prefixes.length; i++) {
                    int bits = integers.getInt(positions[i]);
                    prefixes[i] = isReal ? prefix(Float.intBitsToFloat(bits)) : bits;
                }
            }
            case Fixed12Block timestamps -> {
                for (int i = 0; i < prefixes.length; i++) {
                    prefixes[i] = DateTimeEncoding.unpackMillisUtc(timestamps.getFixed12First(positions[i]));
                }
            }
            case VariableWidthBlock strings -> {
                for (int i = 0; i < prefixes.length; i++) {
                    prefixes[i] = prefix(strings.getRawSlice(), strings.getRawSliceOffset(positions[i]), strings.getSliceLength(positions[i]));
                }
            }
            case Int128ArrayBlock decimals -> Arrays.setAll(prefixes, i -> decimals.getInt128High(positions[i]));
            default -> Arrays.setAll(prefixes, i -> type.getLong(block, positions[i]));
        }
        return prefixes;
    }

    /**
     * Whether all values that share this one's prefix are equal to it.
     */
    static boolean isPrefixExact(ValueBlock block, int position)
    {
        return block instanceof VariableWidthBlock strings ? strings.getSliceLength(position) < Long.BYTES : !(block instanceof Fixed12Block || block instanceof Int128ArrayBlock);
    }

    private static long prefix(double value)
    {
        long bits = Double.doubleToLongBits(value);
        return bits ^ (bits >> (Long.SIZE - 1) & Long.MAX_VALUE);
    }

    // Seven bytes, and then the length up to eight
    private static long prefix(Slice bytes, int offset, int length)
    {
        long first = 0;
        if (length >= Long.BYTES) {
            first = Long.reverseBytes(bytes.getLong(offset)) & ~0xFFL;
        }
        else {
            for (int i = 0; i < length; i++) {
                first |= (long) bytes.getUnsignedByte(offset + i) << (Byte.SIZE * (Long.BYTES - 1 - i));
            }
        }
        return (first | Math.min(length, Long.BYTES)) ^ Long.MIN_VALUE;
    }
}
