package dev.silt.metadata.skipping;

import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.schema.DecimalValues;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.FieldKeys;
import dev.silt.metadata.schema.Micros;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.DateType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.SmallintType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.TinyintType;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarcharType;
import jakarta.annotation.Nullable;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.util.Map;
import java.util.Optional;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.RealType.REAL;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_MILLISECOND;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_SECOND;
import static java.lang.Math.addExact;
import static java.time.ZoneOffset.UTC;

/**
 * Reads one column's bounds from JSON statistics, and moves each outwards by as much as some writer is known to cut off.
 */
final class BoundParser
{
    // Digits that survive a writer that passes decimals through a double
    private static final int DOUBLE_PRECISION = 15;
    private static final Slice OLD_TIE_BREAKER = utf8Slice("\uFFFD");
    // No zone has had seconds in its offset since, and Spark left those out
    private static final int LAST_YEAR_OF_ODD_OFFSETS = 1972;

    private static final Map<String, Boolean> BOOLEANS = ImmutableMap.of("true", true, "false", false);

    private final Type type;
    private final Optional<Type.Range> typeRange;
    private final boolean wasFloat;
    private boolean exact;

    BoundParser(Field field)
    {
        type = field.type();
        typeRange = type.getRange();
        wasFloat = field.metadata().getOrDefault(FieldKeys.TYPE_CHANGES, "").contains("\"float\"");
    }

    /**
     * Null if the scanner's last scalar is of no use.
     */
    @Nullable
    Object parse(JsonScanner json, boolean upper)
    {
        exact = false;
        try {
            return switch (type) {
                case BigintType _, IntegerType _, SmallintType _, TinyintType _ -> integer(json.wholeNumber());
                case BooleanType _ -> json.isQuoted() ? null : BOOLEANS.get(json.text());
                case RealType _, DoubleType _ -> json.isQuoted() ? null : floatingPoint(json.text(), upper);
                case DecimalType decimal -> decimal(decimal, DecimalValues.parse(json.text()), upper);
                default -> json.isQuoted() ? text(json.text(), upper) : null;
            };
        }
        catch (IllegalArgumentException | ArithmeticException | DateTimeException _) {
            exact = false;
            return null;
        }
    }

    /**
     * Whether the last bound is the very value that the writer saw.
     */
    boolean wasExact()
    {
        return exact;
    }

    private Object exactly(Object value)
    {
        exact = true;
        return value;
    }

    @Nullable
    private Object integer(@Nullable Long value)
    {
        return value != null && value >= (long) typeRange.orElseThrow().getMin() && value <= (long) typeRange.orElseThrow().getMax() ? exactly(value) : null;
    }

    @Nullable
    private Object floatingPoint(String text, boolean upper)
    {
        double value = Double.parseDouble(text);
        if (Double.isNaN(value)) {
            return null;
        }
        if (type.equals(REAL)) {
            return (long) Float.floatToRawIntBits(Float.parseFloat(text));
        }
        if (wasFloat) {
            // The shortest text of a float is not the double that it widens to
            double widened = Float.parseFloat(text);
            return upper ? Math.max(value, widened) : Math.min(value, widened);
        }
        return value;
    }

    private Object decimal(DecimalType decimal, BigDecimal value, boolean upper)
    {
        BigDecimal bound = value;
        if (value.precision() - value.scale() + decimal.getScale() > DOUBLE_PRECISION) {
            BigDecimal slack = value.abs().scaleByPowerOfTen(-DOUBLE_PRECISION);
            bound = upper ? value.add(slack) : value.subtract(slack);
        }
        else {
            exact = value.stripTrailingZeros().scale() <= decimal.getScale();
        }
        return DecimalValues.toNative(decimal, bound, upper ? RoundingMode.CEILING : RoundingMode.FLOOR);
    }

    @Nullable
    private Object text(String text, boolean upper)
    {
        return switch (type) {
            case VarcharType _ -> string(text, upper);
            case DateType _ -> exactly(Micros.parseDate(text));
            case TimestampType _, TimestampWithTimeZoneType _ -> timestamp(Micros.parseTimestamp(text), upper);
            default -> null;
        };
    }

    private static Slice string(String text, boolean upper)
    {
        // A prefix cut inside a surrogate pair
        boolean broken = !text.isEmpty() && Character.isHighSurrogate(text.charAt(text.length() - 1));
        Slice prefix = utf8Slice(broken ? text.substring(0, text.length() - 1) : text);
        if (!upper) {
            return prefix;
        }
        // Any maximum may be a cut prefix, so the bound is above every string that starts with it
        int length = prefix.length() - (text.endsWith(OLD_TIE_BREAKER.toStringUtf8()) ? OLD_TIE_BREAKER.length() : 0);
        Slice bound = Slices.allocate(length + 1);
        bound.setBytes(0, prefix, 0, length);
        bound.setByte(length, 0xFF);
        return bound;
    }

    @Nullable
    private Object timestamp(OffsetDateTime time, boolean upper)
    {
        boolean shifted = !time.getOffset().equals(UTC);
        if (shifted && type instanceof TimestampType) {
            return null;
        }
        long slack = shifted && time.getYear() <= LAST_YEAR_OF_ODD_OFFSETS ? 60L * MICROSECONDS_PER_SECOND : 0;
        // Writers cut maxima to milliseconds
        return Micros.toNative(type, addExact(Micros.of(time), upper ? slack + MICROSECONDS_PER_MILLISECOND - 1 : -slack));
    }
}
