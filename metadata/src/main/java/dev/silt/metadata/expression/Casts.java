package dev.silt.metadata.expression;

import dev.silt.metadata.schema.DecimalValues;
import dev.silt.metadata.schema.Micros;
import io.airlift.slice.Slice;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

import static com.google.common.base.Preconditions.checkArgument;
import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_DAY;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_SECOND;
import static java.lang.Math.floorDiv;
import static java.lang.Math.multiplyExact;
import static java.time.ZoneOffset.UTC;
import static java.util.Locale.ENGLISH;
import static java.util.concurrent.TimeUnit.SECONDS;

/**
 * CAST as in Spark's ANSI mode: a value that does not fit is an error.
 */
final class Casts
{
    private static final Pattern WHOLE = Pattern.compile("[+-]?[0-9]+");

    private Casts() {}

    /**
     * Whether Spark converts so without being asked, for a function's argument or a column's value.
     */
    static boolean isImplicit(ValueType from, ValueType to)
    {
        return from.equals(to) || from.equals(ValueType.VOID) || (from.isNumber() && to.isNumber()) || (from.isTime() && to.isTime())
                || (from.isAtomic() && to.isAtomic() && (from.equals(ValueType.STRING) || to.equals(ValueType.STRING)));
    }

    static UnaryOperator<Object> conversion(ValueType from, ValueType to)
    {
        UnaryOperator<Object> conversion = find(from, to).orElseThrow(() -> new ExpressionException("a cast from %s to %s is not supported".formatted(from, to)));
        return value -> {
            try {
                return conversion.apply(value);
            }
            catch (ArithmeticException | IllegalArgumentException | DateTimeException e) {
                throw new ExpressionException("%s cannot be cast to %s".formatted(Values.describe(from, value), to), e);
            }
        };
    }

    static String text(ValueType type, Object value)
    {
        return switch (type.kind()) {
            case FLOAT -> Float.toString(((Double) value).floatValue());
            case DECIMAL -> ((BigDecimal) value).toPlainString();
            case DATE -> LocalDate.ofEpochDay((long) value).toString();
            case TIMESTAMP, TIMESTAMP_NTZ -> TimeTexts.format((long) value);
            case STRING, BINARY -> ((Slice) value).toStringUtf8();
            default -> value.toString();
        };
    }

    /**
     * @throws ArithmeticException if the number is too large for the type
     */
    static Object fit(ValueType type, Number number)
    {
        if (type.isFloating()) {
            return type.equals(ValueType.FLOAT) ? (double) number.floatValue() : number.doubleValue();
        }
        if (type.isDecimal()) {
            BigDecimal scaled = exact(number).setScale(type.scale(), RoundingMode.HALF_UP);
            checkFits(scaled.precision() <= type.precision(), type);
            return scaled;
        }
        long whole = switch (number) {
            case Long value -> value;
            case Double value -> {
                checkFits(value >= -0x1p63 && value <= 0x1p63, type);
                yield value.longValue();
            }
            default -> exact(number).toBigInteger().longValueExact();
        };
        checkFits(whole == switch (type.kind()) {
            case BYTE -> (byte) whole;
            case SHORT -> (short) whole;
            case INTEGER, DATE -> (int) whole;
            default -> whole;
        }, type);
        return whole;
    }

    static BigDecimal exact(Number number)
    {
        return switch (number) {
            case Long value -> BigDecimal.valueOf(value);
            case Double value -> BigDecimal.valueOf(value);
            default -> (BigDecimal) number;
        };
    }

    private static void checkFits(boolean fits, ValueType type)
    {
        if (!fits) {
            throw new ArithmeticException(type + " overflow");
        }
    }

    private static Optional<UnaryOperator<Object>> find(ValueType from, ValueType to)
    {
        if (from.equals(to) || from.equals(ValueType.VOID) || (from.equals(ValueType.BINARY) && to.equals(ValueType.STRING)) || (from.equals(ValueType.STRING) && to.equals(ValueType.BINARY))) {
            return Optional.of(value -> value);
        }
        if (from.isAtomic() && to.equals(ValueType.STRING)) {
            return Optional.of(value -> utf8Slice(text(from, value)));
        }
        if (from.equals(ValueType.STRING) && to.isAtomic()) {
            return Optional.of(value -> parse(to, ((Slice) value).toStringUtf8().trim()));
        }
        if (from.isFloating() && to.isDecimal()) {
            return Optional.of(value -> Double.isFinite((double) value) ? fit(to, (Number) value) : null);
        }
        if (from.isNumber() && to.isNumber()) {
            return Optional.of(value -> fit(to, (Number) value));
        }
        if (from.equals(ValueType.BOOLEAN) && to.isNumber()) {
            return Optional.of(value -> fit(to, (boolean) value ? 1L : 0L));
        }
        if (from.isNumber() && to.equals(ValueType.BOOLEAN)) {
            return Optional.of(value -> ((Number) value).doubleValue() != 0);
        }
        if (from.isTime() && to.isTime()) {
            if (from.equals(ValueType.DATE)) {
                return Optional.of(value -> multiplyExact((long) value, MICROSECONDS_PER_DAY));
            }
            return Optional.of(value -> to.equals(ValueType.DATE) ? floorDiv((long) value, MICROSECONDS_PER_DAY) : value);
        }
        if (from.equals(ValueType.TIMESTAMP) && to.isIntegral()) {
            return Optional.of(value -> fit(to, floorDiv((long) value, MICROSECONDS_PER_SECOND)));
        }
        if (from.isIntegral() && to.equals(ValueType.TIMESTAMP)) {
            return Optional.of(value -> SECONDS.toMicros((long) value));
        }
        return Optional.empty();
    }

    private static Object parse(ValueType type, String text)
    {
        return switch (type.kind()) {
            case BOOLEAN -> switch (text.toLowerCase(ENGLISH)) {
                case "t", "true", "y", "yes", "1" -> true;
                case "f", "false", "n", "no", "0" -> false;
                default -> throw new IllegalArgumentException("Not a boolean");
            };
            case FLOAT, DOUBLE -> switch (text.toLowerCase(ENGLISH)) {
                case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
                case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
                case "nan" -> Double.NaN;
                default -> type.equals(ValueType.FLOAT) ? (double) Float.parseFloat(text) : Double.parseDouble(text);
            };
            case DECIMAL -> fit(type, DecimalValues.parse(text));
            case DATE -> fit(type, TimeTexts.parseDate(text).toEpochDay());
            case TIMESTAMP -> Micros.of(TimeTexts.parseTimestamp(text, UTC).toOffsetDateTime());
            case TIMESTAMP_NTZ -> Micros.of(TimeTexts.parseTimestamp(text, UTC).toLocalDateTime().atOffset(UTC));
            default -> {
                checkArgument(WHOLE.matcher(text).matches(), "Not a whole number");
                yield fit(type, Long.parseLong(text));
            }
        };
    }
}
