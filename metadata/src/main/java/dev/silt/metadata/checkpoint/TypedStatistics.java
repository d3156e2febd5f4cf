package dev.silt.metadata.checkpoint;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.collect.Lists;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.DecimalValues;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.Micros;
import dev.silt.metadata.schema.StatisticsJson;
import dev.silt.metadata.schema.TableSchema;
import io.airlift.slice.Slice;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.RowBlockBuilder;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.DateType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.SmallintType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.TinyintType;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarcharType;
import jakarta.annotation.Nullable;

import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.TypeUtils.writeNativeValue;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.lang.Math.toIntExact;

/**
 * Turns JSON statistics into {@code stats_parsed}. A value that its column's type cannot hold becomes null, which means unknown.
 */
final class TypedStatistics
{
    private final Field field;
    private final RowType type;

    TypedStatistics(TableSchema schema, Set<List<String>> indexed)
    {
        Function<Column, Optional<String>> boundKind = leaf -> Optional.of(leaf.field().kind())
                .filter(_ -> indexed.contains(leaf.physicalPath()) && StatisticsJson.hasBounds(leaf.type()) && !leaf.type().equals(BOOLEAN));
        List<Field> sections = Lists.newArrayList(Field.of(StatisticsJson.RECORD_COUNT, "long"));
        mirror(StatisticsJson.MIN_VALUES, schema.dataColumns(), boundKind).ifPresent(sections::add);
        mirror(StatisticsJson.MAX_VALUES, schema.dataColumns(), boundKind).ifPresent(sections::add);
        mirror(StatisticsJson.NULL_COUNT, schema.dataColumns(), leaf -> Optional.of("long").filter(_ -> indexed.contains(leaf.physicalPath()))).ifPresent(sections::add);
        sections.add(Field.of(StatisticsJson.TIGHT_BOUNDS, "boolean"));
        field = Field.of("stats_parsed", Field.STRUCT, sections);
        type = (RowType) field.type();
    }

    Field field()
    {
        return field;
    }

    Block parse(Block texts)
    {
        BlockBuilder builder = type.createBlockBuilder(null, texts.getPositionCount());
        for (int position = 0; position < texts.getPositionCount(); position++) {
            append(type, builder, texts.isNull(position) ? MissingNode.getInstance() : parse(VARCHAR.getSlice(texts, position)));
        }
        return builder.build();
    }

    private static JsonNode parse(Slice text)
    {
        try {
            return ActionJson.parse("stats", text.toStringUtf8());
        }
        catch (MalformedException _) {
            return MissingNode.getInstance();
        }
    }

    /**
     * A struct in the shape of the columns, if any of their leaves has a kind.
     */
    private static Optional<Field> mirror(String name, List<Column> columns, Function<Column, Optional<String>> kind)
    {
        List<Field> fields = columns.stream()
                .flatMap(column -> (column.field().is(Field.STRUCT)
                        ? mirror(column.field().physicalName(), column.children(), kind)
                        : kind.apply(column).map(leafKind -> Field.of(column.field().physicalName(), leafKind))).stream())
                .toList();
        return fields.isEmpty() ? Optional.empty() : Optional.of(Field.of(name, Field.STRUCT, fields));
    }

    private static void append(Type type, BlockBuilder builder, JsonNode json)
    {
        if (type instanceof RowType row && json.isObject()) {
            ((RowBlockBuilder) builder).buildEntry(builders -> {
                for (int i = 0; i < builders.size(); i++) {
                    append(row.getFields().get(i).getType(), builders.get(i), json.path(row.getFields().get(i).getName().orElseThrow()));
                }
            });
            return;
        }
        Object value;
        try {
            value = json.isValueNode() && !json.isNull() ? toNative(type, json) : null;
        }
        catch (IllegalArgumentException | ArithmeticException | DateTimeException _) {
            value = null;
        }
        writeNativeValue(type, builder, value);
    }

    @Nullable
    private static Object toNative(Type type, JsonNode json)
    {
        String text = json.asText();
        return switch (type) {
            case BooleanType _ -> json.isBoolean() ? json.booleanValue() : null;
            case TinyintType _ -> (long) Byte.parseByte(text);
            case SmallintType _ -> (long) Short.parseShort(text);
            case IntegerType _ -> (long) Integer.parseInt(text);
            case BigintType _ -> Long.parseLong(text);
            case RealType _ -> Float.isFinite(Float.parseFloat(text)) ? (Object) (long) Float.floatToRawIntBits(Float.parseFloat(text)) : null;
            case DoubleType _ -> Double.isFinite(Double.parseDouble(text)) ? (Object) Double.parseDouble(text) : null;
            case DecimalType decimal -> DecimalValues.toNative(decimal, DecimalValues.parse(text), RoundingMode.UNNECESSARY);
            // A prefix cut inside a surrogate pair has no UTF-8 form
            case VarcharType _ -> json.isTextual() && (text.isEmpty() || !Character.isHighSurrogate(text.charAt(text.length() - 1))) ? utf8Slice(text) : null;
            case DateType _ -> (long) toIntExact(Micros.parseDate(text));
            case TimestampType _, TimestampWithTimeZoneType _ -> {
                // Old offsets had seconds, which Spark left out
                OffsetDateTime time = Micros.parseTimestamp(text);
                boolean exact = time.getOffset().equals(ZoneOffset.UTC) || (type instanceof TimestampWithTimeZoneType && time.getYear() > 1972);
                yield exact ? Micros.toNative(type, Micros.of(time)) : null;
            }
            default -> null;
        };
    }
}
