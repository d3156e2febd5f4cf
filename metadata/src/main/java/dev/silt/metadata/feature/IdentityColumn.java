package dev.silt.metadata.feature;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.google.common.collect.ImmutableList;
import com.google.common.primitives.Longs;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.FieldKeys;
import dev.silt.metadata.schema.SchemaJson;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/**
 * A column whose values are generated as {@code start + k * step}.
 *
 * @param channel its place in the schema
 */
public record IdentityColumn(String name, int channel, long start, long step, OptionalLong highWaterMark, boolean allowsExplicitValues)
{
    public static List<IdentityColumn> of(TableDefinition definition)
    {
        List<Field> fields = definition.isActive(TableFeature.IDENTITY_COLUMNS) ? definition.schema().fields() : ImmutableList.of();
        return IntStream.range(0, fields.size())
                .filter(channel -> fields.get(channel).metadata().containsKey(FieldKeys.IDENTITY_START))
                .mapToObj(channel -> of(fields.get(channel), channel))
                .toList();
    }

    /**
     * The table's metadata with new marks, which are given by column name.
     */
    public static Metadata withHighWaterMarks(TableDefinition definition, Map<String, Long> marks)
    {
        List<Field> fields = definition.schema().fields().stream()
                .map(field -> marks.containsKey(field.name()) ? field.withMetadata(FieldKeys.IDENTITY_HIGH_WATER_MARK, Optional.of(LongNode.valueOf(marks.get(field.name())))) : field)
                .toList();
        return definition.metadata().withSchema(SchemaJson.write(fields), definition.metadata().partitionColumns());
    }

    public static boolean differOnlyInMarks(Metadata first, Metadata second)
    {
        return !first.schemaString().equals(second.schemaString()) && withoutMarks(first).equals(withoutMarks(second))
                && first.withSchema(second.schemaString(), first.partitionColumns()).toJson().equals(second.toJson());
    }

    /**
     * The first value of the sequence that lies beyond the high-water mark.
     *
     * @throws ArithmeticException if there is none
     */
    public long nextValue()
    {
        if (highWaterMark.isEmpty()) {
            return start;
        }
        BigDecimal steps = BigDecimal.valueOf(highWaterMark.getAsLong()).subtract(BigDecimal.valueOf(start)).divide(BigDecimal.valueOf(step), 0, RoundingMode.FLOOR);
        return steps.add(BigDecimal.ONE).max(BigDecimal.ZERO).multiply(BigDecimal.valueOf(step)).add(BigDecimal.valueOf(start)).longValueExact();
    }

    /**
     * Of two values, the one that the sequence reaches later.
     */
    public long later(long first, long second)
    {
        return step > 0 ? Math.max(first, second) : Math.min(first, second);
    }

    private static IdentityColumn of(Field field, int channel)
    {
        OptionalLong start = number(field, FieldKeys.IDENTITY_START);
        long step = number(field, FieldKeys.IDENTITY_STEP).orElse(0);
        if (start.isEmpty() || step == 0 || !field.is("long")) {
            throw new MalformedException("identity column %s must be a bigint with a start, and a step other than 0".formatted(field.name()));
        }
        boolean explicit = field.metadataValue(FieldKeys.IDENTITY_ALLOWS_EXPLICIT).map(JsonNode::asBoolean).orElse(false);
        return new IdentityColumn(field.name(), channel, start.getAsLong(), step, number(field, FieldKeys.IDENTITY_HIGH_WATER_MARK), explicit);
    }

    private static OptionalLong number(Field field, String key)
    {
        return field.metadataValue(key).filter(value -> !value.isNull()).stream()
                .mapToLong(value -> Optional.ofNullable(Longs.tryParse(value.asText()))
                        .orElseThrow(() -> new MalformedException("%s of column %s is not a whole number: %s".formatted(key, field.name(), value))))
                .findFirst();
    }

    private static List<Field> withoutMarks(Metadata metadata)
    {
        return SchemaJson.parse(metadata.schemaString(), ColumnMapping.NONE).stream().map(field -> field.withMetadata(FieldKeys.IDENTITY_HIGH_WATER_MARK, Optional.empty())).toList();
    }
}
