package dev.silt.metadata.expression;

import com.google.common.base.Ascii;
import dev.silt.metadata.schema.DecimalValues;
import dev.silt.metadata.schema.Micros;
import io.airlift.slice.Slice;
import io.trino.spi.block.Block;
import io.trino.spi.block.SqlMap;
import io.trino.spi.block.SqlRow;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;
import jakarta.annotation.Nullable;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.IntFunction;

import static io.trino.spi.type.TypeUtils.readNativeValue;
import static java.lang.Math.toIntExact;

/**
 * The forms that values take during evaluation: Long for integers, days and microseconds, Double for both floating types,
 * BigDecimal, Boolean, Slice, and List for arrays, structs and a map's pairs.
 */
final class Values
{
    private static final int MAX_QUOTED_LENGTH = 500;

    private Values() {}

    @Nullable
    static Object read(Type type, Block block, int position)
    {
        return block.isNull(position) ? null : fromNative(type, readNativeValue(type, block, position));
    }

    static Object fromNative(Type type, Object value)
    {
        return switch (type) {
            case RealType _ -> (double) Float.intBitsToFloat(toIntExact((long) value));
            case DecimalType decimal -> DecimalValues.toBigDecimal(decimal, value);
            case TimestampWithTimeZoneType _ -> Micros.ofNative(value);
            case ArrayType array when value instanceof Block elements -> view(elements.getPositionCount(), index -> read(array.getElementType(), elements, index));
            case RowType struct when value instanceof SqlRow row ->
                    view(row.getFieldCount(), index -> read(struct.getFields().get(index).getType(), row.getRawFieldBlock(index), row.getRawIndex()));
            case MapType map when value instanceof SqlMap pairs -> view(pairs.getSize(), index -> Arrays.asList(
                    read(map.getKeyType(), pairs.getRawKeyBlock(), pairs.getRawOffset() + index),
                    read(map.getValueType(), pairs.getRawValueBlock(), pairs.getRawOffset() + index)));
            default -> value;
        };
    }

    static Object toNative(Type type, Object value)
    {
        return switch (type) {
            case RealType _ -> (long) Float.floatToIntBits(((Double) value).floatValue());
            case DecimalType decimal -> DecimalValues.toNative(decimal, (BigDecimal) value, RoundingMode.HALF_UP);
            case TimestampWithTimeZoneType _ -> Micros.toNative(type, (long) value);
            default -> value;
        };
    }

    /**
     * Orders two values of one atomic type. NaN equals itself and is the greatest; the two zeros are equal.
     */
    static int compare(Object left, Object right)
    {
        return switch (left) {
            case Long number -> number.compareTo((Long) right);
            case Double number -> Double.compare(number + 0.0, (double) right + 0.0);
            case BigDecimal number -> number.compareTo((BigDecimal) right);
            case Slice bytes -> bytes.compareTo((Slice) right);
            default -> ((Boolean) left).compareTo((Boolean) right);
        };
    }

    static boolean same(@Nullable Object left, @Nullable Object right)
    {
        return left == null ? right == null : (right != null && compare(left, right) == 0);
    }

    /**
     * The value as an error message shows it.
     */
    static String describe(ValueType type, @Nullable Object value)
    {
        if (value == null) {
            return "NULL";
        }
        if (value instanceof List<?> parts) {
            return type.kind() == ValueType.Kind.STRUCT ? "a struct" : "%s of size %s".formatted(type, parts.size());
        }
        return switch (type.kind()) {
            case BINARY -> "X'%s'".formatted(shorten(HexFormat.of().formatHex(((Slice) value).getBytes())));
            case STRING -> "'%s'".formatted(shorten(((Slice) value).toStringUtf8()));
            default -> type.isAtomic() ? Casts.text(type, value) : "a value of type " + type;
        };
    }

    static String shorten(String text)
    {
        return Ascii.truncate(text, MAX_QUOTED_LENGTH, "...");
    }

    private static List<Object> view(int size, IntFunction<Object> element)
    {
        return new AbstractList<>()
        {
            @Override
            public Object get(int index)
            {
                return element.apply(index);
            }

            @Override
            public int size()
            {
                return size;
            }
        };
    }
}
