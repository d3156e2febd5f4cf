package dev.silt.metadata.expression;

import com.google.common.collect.ImmutableList;
import dev.silt.metadata.schema.Field;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.VarcharType;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Optional;

import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.VariantType.VARIANT;
import static java.util.Locale.ENGLISH;

/**
 * A type of Spark SQL, and the rules by which Spark's ANSI mode brings two of them together.
 *
 * @param names of a struct's fields
 */
record ValueType(Kind kind, int precision, int scale, List<String> names, List<ValueType> children)
{
    static final ValueType VOID = simple(Kind.VOID);
    static final ValueType BOOLEAN = simple(Kind.BOOLEAN);
    static final ValueType BYTE = simple(Kind.BYTE);
    static final ValueType SHORT = simple(Kind.SHORT);
    static final ValueType INT = simple(Kind.INTEGER);
    static final ValueType LONG = simple(Kind.LONG);
    static final ValueType FLOAT = simple(Kind.FLOAT);
    static final ValueType DOUBLE = simple(Kind.DOUBLE);
    static final ValueType DATE = simple(Kind.DATE);
    static final ValueType TIMESTAMP_NTZ = simple(Kind.TIMESTAMP_NTZ);
    static final ValueType TIMESTAMP = simple(Kind.TIMESTAMP);
    static final ValueType STRING = simple(Kind.STRING);
    static final ValueType BINARY = simple(Kind.BINARY);
    static final ValueType INTERVAL = simple(Kind.INTERVAL);

    /**
     * Numbers and times are each in the order of widening.
     */
    enum Kind
    {
        VOID, BOOLEAN, BYTE, SHORT, INTEGER, LONG, DECIMAL, FLOAT, DOUBLE, DATE, TIMESTAMP_NTZ, TIMESTAMP, STRING, BINARY, INTERVAL, VARIANT, ARRAY, MAP, STRUCT
    }

    static ValueType of(Field field)
    {
        if (field.is(Field.STRUCT) || !field.children().isEmpty()) {
            List<Field> children = field.children();
            return new ValueType(Kind.valueOf(field.kind().toUpperCase(ENGLISH)), 0, 0, children.stream().map(Field::name).toList(), children.stream().map(ValueType::of).toList());
        }
        return switch (field.type()) {
            case DecimalType decimal -> decimal(decimal.getPrecision(), decimal.getScale());
            case VarcharType _ -> STRING;
            default -> simple(Kind.valueOf(field.kind().toUpperCase(ENGLISH)));
        };
    }

    static Optional<ValueType> named(String name)
    {
        return Optional.ofNullable(switch (name) {
            case "boolean" -> BOOLEAN;
            case "tinyint", "byte" -> BYTE;
            case "smallint", "short" -> SHORT;
            case "int", "integer" -> INT;
            case "bigint", "long" -> LONG;
            case "decimal", "dec", "numeric" -> decimal(10, 0);
            case "float", "real" -> FLOAT;
            case "double" -> DOUBLE;
            case "date" -> DATE;
            case "timestamp", "timestamp_ltz" -> TIMESTAMP;
            case "timestamp_ntz" -> TIMESTAMP_NTZ;
            case "string" -> STRING;
            case "binary" -> BINARY;
            default -> null;
        });
    }

    static ValueType arrayOf(ValueType element)
    {
        return new ValueType(Kind.ARRAY, 0, 0, ImmutableList.of(), ImmutableList.of(element));
    }

    static ValueType decimal(int precision, int scale)
    {
        if (precision < 1 || precision > Decimals.MAX_PRECISION || scale > precision) {
            throw new ExpressionException("there is no type decimal(%s,%s)".formatted(precision, scale));
        }
        return new ValueType(Kind.DECIMAL, precision, scale, ImmutableList.of(), ImmutableList.of());
    }

    static ValueType decimalFor(BigDecimal value)
    {
        int scale = Math.max(value.scale(), 0);
        return decimal(Math.max(value.setScale(scale, RoundingMode.UNNECESSARY).precision(), scale), scale);
    }

    /**
     * Past 38 digits, gives up digits of the fraction, down to {@code leastScale}.
     */
    static ValueType boundedDecimal(int wholeDigits, int scale, int leastScale)
    {
        int keptScale = Math.min(scale, Math.max(Decimals.MAX_PRECISION - wholeDigits, leastScale));
        return decimal(Math.clamp(wholeDigits + keptScale, 1, Decimals.MAX_PRECISION), keptScale);
    }

    static ValueType common(ValueType left, ValueType right)
    {
        ValueType low = left.kind.compareTo(right.kind) <= 0 ? left : right;
        ValueType high = left.kind.compareTo(right.kind) <= 0 ? right : left;
        if (low.equals(high) || low.kind == Kind.VOID || (low.isTime() && high.isTime())) {
            return high;
        }
        if (low.isNumber() && high.isNumber()) {
            if (high.isDecimal()) {
                return boundedDecimal(Math.max(low.asDecimal().wholeDigits(), high.wholeDigits()), Math.max(low.scale, high.scale), 0);
            }
            return high.isIntegral() ? high : DOUBLE;
        }
        if (high.kind == Kind.STRING) {
            if (low.isNumber()) {
                return low.isIntegral() ? LONG : DOUBLE;
            }
            return low;
        }
        if (low.kind == Kind.STRING && high.kind == Kind.BINARY) {
            return high;
        }
        throw new ExpressionException("%s and %s have no common type".formatted(left, right));
    }

    ValueType asDecimal()
    {
        return switch (kind) {
            case BYTE -> decimal(3, 0);
            case SHORT -> decimal(5, 0);
            case INTEGER -> decimal(10, 0);
            case LONG -> decimal(20, 0);
            default -> this;
        };
    }

    int wholeDigits()
    {
        return precision - scale;
    }

    boolean isIntegral()
    {
        return isBetween(Kind.BYTE, Kind.LONG);
    }

    boolean isDecimal()
    {
        return kind == Kind.DECIMAL;
    }

    boolean isFloating()
    {
        return isBetween(Kind.FLOAT, Kind.DOUBLE);
    }

    boolean isNumber()
    {
        return isBetween(Kind.BYTE, Kind.DOUBLE);
    }

    boolean isTime()
    {
        return isBetween(Kind.DATE, Kind.TIMESTAMP);
    }

    boolean isAtomic()
    {
        return isBetween(Kind.VOID, Kind.BINARY);
    }

    private boolean isBetween(Kind first, Kind last)
    {
        return kind.compareTo(first) >= 0 && kind.compareTo(last) <= 0;
    }

    private static ValueType simple(Kind kind)
    {
        return new ValueType(kind, 0, 0, ImmutableList.of(), ImmutableList.of());
    }

    @Override
    public String toString()
    {
        return switch (kind) {
            case BYTE -> "TINYINT";
            case SHORT -> "SMALLINT";
            case INTEGER -> "INT";
            case LONG -> "BIGINT";
            case DECIMAL -> "DECIMAL(%s,%s)".formatted(precision, scale);
            default -> kind.name();
        };
    }
}
