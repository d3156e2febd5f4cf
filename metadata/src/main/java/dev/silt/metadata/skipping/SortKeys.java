package dev.silt.metadata.skipping;

import dev.silt.metadata.schema.Micros;
import io.airlift.slice.Slice;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.Int128;
import io.trino.spi.type.RealType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;
import jakarta.annotation.Nullable;

import static io.airlift.slice.Slices.wrappedBuffer;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.DateTimeEncoding.packDateTimeWithZone;
import static io.trino.spi.type.DateTimeEncoding.unpackMillisUtc;
import static io.trino.spi.type.TimeZoneKey.UTC_KEY;
import static io.trino.spi.type.VarbinaryType.VARBINARY;

/**
 * Values of any ordered type as longs or as bytes that sort the same way, so that one tight loop compares them all.
 */
final class SortKeys
{
    private SortKeys() {}

    static BlockBuilder newBuilder(Type type, int size)
    {
        boolean bytes = type.getJavaType() == Slice.class || type.getJavaType() == Int128.class;
        return (bytes ? VARBINARY : BIGINT).createBlockBuilder(null, size);
    }

    static void append(Type type, BlockBuilder keys, @Nullable Object value)
    {
        switch (value) {
            case null -> keys.appendNull();
            case Long number -> BIGINT.writeLong(keys, switch (type) {
                case RealType _ -> ofDouble(Float.intBitsToFloat(number.intValue()));
                case TimestampWithTimeZoneType _ -> unpackMillisUtc(number);
                default -> number;
            });
            case Slice bytes -> VARBINARY.writeSlice(keys, bytes);
            case Double number -> BIGINT.writeLong(keys, ofDouble(number));
            case Boolean flag -> BIGINT.writeLong(keys, flag ? 1 : 0);
            case Int128 number -> VARBINARY.writeSlice(keys, wrappedBuffer(flipSign(number.toBigEndianBytes())));
            default -> BIGINT.writeLong(keys, Micros.ofNative(value));
        }
    }

    /**
     * Trino's native value for a key. Negative zero comes back as zero.
     */
    static Object value(Type type, ValueBlock keys, int position)
    {
        if (keys instanceof VariableWidthBlock bytes) {
            Slice key = bytes.getSlice(position);
            return type instanceof DecimalType ? Int128.fromBigEndian(flipSign(key.getBytes())) : key;
        }
        long key = ((LongArrayBlock) keys).getLong(position);
        return switch (type) {
            case BooleanType _ -> key != 0;
            case DoubleType _ -> Double.longBitsToDouble(flipNegative(key));
            case RealType _ -> (long) Float.floatToRawIntBits((float) Double.longBitsToDouble(flipNegative(key)));
            case TimestampWithTimeZoneType zoned -> zoned.isShort() ? packDateTimeWithZone(key, UTC_KEY) : Micros.toNative(type, key);
            default -> key;
        };
    }

    static int compare(ValueBlock left, int leftPosition, ValueBlock right, int rightPosition)
    {
        if (left instanceof LongArrayBlock longs) {
            return Long.compare(longs.getLong(leftPosition), ((LongArrayBlock) right).getLong(rightPosition));
        }
        VariableWidthBlock first = (VariableWidthBlock) left;
        VariableWidthBlock second = (VariableWidthBlock) right;
        return first.getRawSlice().compareTo(
                first.getRawSliceOffset(leftPosition),
                first.getSliceLength(leftPosition),
                second.getRawSlice(),
                second.getRawSliceOffset(rightPosition),
                second.getSliceLength(rightPosition));
    }

    private static long ofDouble(double value)
    {
        // Adding zero turns -0.0 into 0.0, which SQL takes as equal. NaN sorts above infinity.
        return flipNegative(Double.doubleToLongBits(value + 0.0));
    }

    private static long flipNegative(long bits)
    {
        return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
    }

    private static byte[] flipSign(byte[] bigEndian)
    {
        bigEndian[0] ^= Byte.MIN_VALUE;
        return bigEndian;
    }
}
