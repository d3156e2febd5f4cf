package dev.silt.metadata.schema;

import com.google.common.collect.BiMap;
import com.google.common.collect.ImmutableBiMap;
import com.google.common.collect.ImmutableList;
import io.trino.spi.TrinoException;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.CharType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeOperators;
import io.trino.spi.type.VarcharType;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.DateType.DATE;
import static io.trino.spi.type.DecimalType.createDecimalType;
import static io.trino.spi.type.DoubleType.DOUBLE;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.RealType.REAL;
import static io.trino.spi.type.SmallintType.SMALLINT;
import static io.trino.spi.type.TimestampType.TIMESTAMP_MICROS;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MICROS;
import static io.trino.spi.type.TinyintType.TINYINT;
import static io.trino.spi.type.VarbinaryType.VARBINARY;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static io.trino.spi.type.VariantType.VARIANT;

/**
 * Delta's types as Trino's, and back.
 */
public final class DeltaTypes
{
    public static final TypeOperators TYPE_OPERATORS = new TypeOperators();
    /**
     * From the narrowest to the widest.
     */
    public static final ImmutableList<Type> INTEGERS = ImmutableList.of(TINYINT, SMALLINT, INTEGER, BIGINT);

    private static final Pattern DECIMAL = Pattern.compile("decimal\\(\\s*(\\d{1,2})\\s*,\\s*(\\d{1,2})\\s*\\)");
    private static final Pattern BOUNDED_STRING = Pattern.compile("(var)?char\\(\\s*\\d+\\s*\\)");

    private static final BiMap<String, Type> PRIMITIVES = ImmutableBiMap.<String, Type>builder()
            .put("boolean", BOOLEAN)
            .put("byte", TINYINT)
            .put("short", SMALLINT)
            .put("integer", INTEGER)
            .put("long", BIGINT)
            .put("float", REAL)
            .put("double", DOUBLE)
            .put("string", VARCHAR)
            .put("binary", VARBINARY)
            .put("date", DATE)
            .put("timestamp", TIMESTAMP_TZ_MICROS)
            .put("timestamp_ntz", TIMESTAMP_MICROS)
            .put("variant", VARIANT)
            .buildOrThrow();

    private DeltaTypes() {}

    static Type toTrinoType(Field field)
    {
        List<Field> children = field.children();
        return switch (field.kind()) {
            case Field.STRUCT -> RowType.from(children.stream().map(child -> RowType.field(child.name(), child.type())).collect(toImmutableList()));
            case Field.ARRAY -> new ArrayType(children.getFirst().type());
            case Field.MAP -> mapType(children.getFirst().type(), children.getLast().type());
            default -> primitive(field.kind()).orElseThrow();
        };
    }

    public static MapType mapType(Type key, Type value)
    {
        return new MapType(key, value, TYPE_OPERATORS);
    }

    public static Optional<Type> primitive(String kind)
    {
        Type type = PRIMITIVES.get(kind);
        if (type != null) {
            return Optional.of(type);
        }
        Matcher decimal = DECIMAL.matcher(kind.equals("decimal") ? "decimal(10,0)" : kind);
        if (decimal.matches()) {
            int precision = Integer.parseInt(decimal.group(1));
            int scale = Integer.parseInt(decimal.group(2));
            return precision >= 1 && precision <= Decimals.MAX_PRECISION && scale <= precision ? Optional.of(createDecimalType(precision, scale)) : Optional.empty();
        }
        if (kind.equals(Field.VOID)) {
            // Trino has no column type for a value that is always null
            return Optional.of(BOOLEAN);
        }
        return BOUNDED_STRING.matcher(kind).matches() ? Optional.of(VARCHAR) : Optional.empty();
    }

    /**
     * The field that stores values of a Trino type. Its own type is wider where Delta has no exact match.
     */
    public static Field toField(String name, Type type)
    {
        return switch (type) {
            case ArrayType array -> Field.arrayOf(name, toField(name, array.getElementType()));
            case MapType map -> Field.mapOf(name, toField(name, map.getKeyType()), toField(name, map.getValueType()));
            case RowType row -> Field.of(name, Field.STRUCT, row.getFields().stream()
                    .map(field -> toField(
                            field.getName().orElseThrow(() -> new TrinoException(NOT_SUPPORTED, "Delta needs a name for each field of %s; cast it to a row with names".formatted(type))),
                            field.getType()))
                    .collect(toImmutableList()));
            case DecimalType decimal -> Field.of(name, "decimal(%s,%s)".formatted(decimal.getPrecision(), decimal.getScale()));
            case VarcharType _, CharType _ -> Field.of(name, "string");
            case TimestampType _ -> Field.of(name, "timestamp_ntz");
            case TimestampWithTimeZoneType _ -> Field.of(name, "timestamp");
            default -> Field.of(name, Optional.ofNullable(PRIMITIVES.inverse().get(type))
                    .orElseThrow(() -> new TrinoException(NOT_SUPPORTED, "Unsupported type: %s; Delta has no such type, so cast the column to another".formatted(type))));
        };
    }

    /**
     * The changes that the type widening feature allows.
     */
    public static boolean canWiden(Type from, Type to)
    {
        if (to instanceof DecimalType target) {
            Type source = INTEGERS.contains(from) ? createDecimalType(from.equals(BIGINT) ? 20 : 10, 0) : from;
            return source instanceof DecimalType decimal
                    && target.getScale() >= decimal.getScale()
                    && target.getPrecision() - target.getScale() >= decimal.getPrecision() - decimal.getScale();
        }
        if (INTEGERS.contains(from)) {
            return INTEGERS.indexOf(to) > INTEGERS.indexOf(from) || (to.equals(DOUBLE) && !from.equals(BIGINT));
        }
        return (from.equals(REAL) && to.equals(DOUBLE)) || (from.equals(DATE) && to.equals(TIMESTAMP_MICROS));
    }
}
