package dev.silt.merge.file;

import com.google.common.base.Utf8;
import dev.silt.metadata.schema.Micros;
import dev.silt.metadata.schema.StatisticsJson;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceUtf8;
import io.trino.spi.block.Block;
import io.trino.spi.block.Fixed12Block;
import io.trino.spi.block.Int128ArrayBlock;
import io.trino.spi.block.IntArrayBlock;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.type.DateType;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.RealType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import io.trino.spi.type.VarcharType;
import jakarta.annotation.Nullable;

import java.time.LocalDate;
import java.util.Optional;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_DAY;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_MILLISECOND;
import static io.trino.spi.type.TypeUtils.readNativeValue;
import static java.lang.Math.floorDiv;
import static java.lang.Math.toIntExact;

/**
 * The bounds and the null count of one leaf column, over the blocks of a file.
 */
final class ColumnCollector
{
    private static final int MAX_STRING_CODE_POINTS = 32;
    private static final int TIE_BREAKER = Character.MAX_CODE_POINT;
    // Other readers cannot parse a year that has more than four digits, or a sign
    private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
    private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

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
        int lowest = -1;
        int highest = -1;
        for (int i = 0; i < block.getPositionCount(); i++) {
            int position = block.getUnderlyingValuePosition(i);
            if (values.isNull(position)) {
                nullCount++;
            }
            else if (lowest < 0) {
                lowest = position;
                highest = position;
            }
            else if (ordered && compare(values, position, values, highest) > 0) {
                highest = position;
            }
            else if (ordered && compare(values, position, values, lowest) < 0) {
                lowest = position;
            }
        }
        if (ordered && lowest >= 0) {
            min = min == null || compare(values, lowest, min, 0) < 0 ? values.getSingleValueBlock(lowest) : min;
            max = max == null || compare(values, highest, max, 0) > 0 ? values.getSingleValueBlock(highest) : max;
        }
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
        Object value = readNativeValue(type, upper ? max : min, 0);
        return switch (type) {
            case VarcharType _ -> cut((Slice) value, upper);
            case DoubleType _ -> Optional.of(value).filter(_ -> Double.isFinite((double) value));
            case RealType _ -> Optional.of(value).filter(_ -> Float.isFinite(Float.intBitsToFloat(toIntExact((long) value))));
            case DateType _ -> Optional.of(value).filter(_ -> isPrintable((long) value));
            case TimestampType _, TimestampWithTimeZoneType _ -> {
                long micros = Micros.ofNative(value);
                long rounded = (upper ? Math.ceilDiv(micros, MICROSECONDS_PER_MILLISECOND) : floorDiv(micros, MICROSECONDS_PER_MILLISECOND)) * MICROSECONDS_PER_MILLISECOND;
                yield Optional.of(Micros.toNative(type, rounded)).filter(_ -> isPrintable(floorDiv(rounded, MICROSECONDS_PER_DAY)));
            }
            default -> Optional.of(value);
        };
    }

    private int compare(ValueBlock left, int leftPosition, ValueBlock right, int rightPosition)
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

    private static Optional<Object> cut(Slice value, boolean upper)
    {
        if (!Utf8.isWellFormed(value.getBytes())) {
            return Optional.empty();
        }
        int end = SliceUtf8.offsetOfCodePoint(value, MAX_STRING_CODE_POINTS);
        if (end < 0) {
            return Optional.of(value);
        }
        Slice prefix = value.slice(0, end);
        if (!upper) {
            return Optional.of(prefix);
        }
        // A cut maximum must still sort above the value
        return SliceUtf8.getCodePointAt(value, end) == TIE_BREAKER ? Optional.empty() : Optional.of(utf8Slice(prefix.toStringUtf8() + Character.toString(TIE_BREAKER)));
    }

    private static boolean isPrintable(long day)
    {
        return day >= FIRST_DAY && day <= LAST_DAY;
    }
}
