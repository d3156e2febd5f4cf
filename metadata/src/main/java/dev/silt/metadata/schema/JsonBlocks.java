package dev.silt.metadata.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import io.airlift.slice.Slice;
import io.trino.spi.block.ArrayBlockBuilder;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.MapBlockBuilder;
import io.trino.spi.block.RowBlockBuilder;
import io.trino.spi.block.SqlMap;
import io.trino.spi.block.SqlRow;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarcharType;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.TypeUtils.readNativeValue;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Collections.unmodifiableMap;

/**
 * Blocks as JSON and back, for the types that actions are made of.
 */
public final class JsonBlocks
{
    private JsonBlocks() {}

    public static JsonNode toJson(Type type, Block block, int position)
    {
        JsonNodeFactory nodes = JsonNodeFactory.instance;
        return switch (readNativeValue(type, block, position)) {
            case null -> nodes.nullNode();
            case Boolean value -> nodes.booleanNode(value);
            case Long value -> nodes.numberNode(value);
            case Slice value -> nodes.textNode(value.toStringUtf8());
            case SqlRow row -> {
                ObjectNode object = nodes.objectNode();
                List<RowType.Field> fields = ((RowType) type).getFields();
                for (int i = 0; i < fields.size(); i++) {
                    JsonNode value = toJson(fields.get(i).getType(), row.getRawFieldBlock(i), row.getRawIndex());
                    if (!value.isNull()) {
                        object.set(fields.get(i).getName().orElseThrow(), value);
                    }
                }
                yield object;
            }
            case SqlMap map -> {
                ObjectNode object = nodes.objectNode();
                toMap(map).forEach(object::put);
                yield object;
            }
            case Block elements -> {
                ArrayNode array = nodes.arrayNode();
                for (int i = 0; i < elements.getPositionCount(); i++) {
                    array.add(toJson(((ArrayType) type).getElementType(), elements, i));
                }
                yield array;
            }
            default -> throw new IllegalArgumentException("Not a type of an action: " + type);
        };
    }

    /**
     * A map of strings, whose values may be null.
     */
    public static Map<String, String> toMap(SqlMap map)
    {
        if (map.getSize() == 0) {
            return ImmutableMap.of();
        }
        Map<String, String> entries = new LinkedHashMap<>();
        for (int i = map.getRawOffset(); i < map.getRawOffset() + map.getSize(); i++) {
            Block values = map.getRawValueBlock();
            entries.put(VARCHAR.getSlice(map.getRawKeyBlock(), i).toStringUtf8(), values.isNull(i) ? null : VARCHAR.getSlice(values, i).toStringUtf8());
        }
        return unmodifiableMap(entries);
    }

    public static Block toBlock(Type type, List<? extends JsonNode> values)
    {
        BlockBuilder builder = type.createBlockBuilder(null, values.size());
        values.forEach(value -> append(type, builder, value));
        return builder.build();
    }

    public static void append(Type type, BlockBuilder builder, JsonNode value)
    {
        if (value.isNull() || value.isMissingNode()) {
            builder.appendNull();
            return;
        }
        switch (type) {
            case BooleanType _ -> type.writeBoolean(builder, value.booleanValue());
            case VarcharType _ -> type.writeSlice(builder, utf8Slice(value.asText()));
            case RowType row -> ((RowBlockBuilder) builder).buildEntry(builders -> {
                for (int i = 0; i < builders.size(); i++) {
                    RowType.Field field = row.getFields().get(i);
                    append(field.getType(), builders.get(i), value.path(field.getName().orElseThrow()));
                }
            });
            case MapType map -> ((MapBlockBuilder) builder).buildEntry((keys, values) -> value.forEachEntry((key, entry) -> {
                VARCHAR.writeString(keys, key);
                append(map.getValueType(), values, entry);
            }));
            case ArrayType array -> ((ArrayBlockBuilder) builder).buildEntry(elements -> value.forEach(element -> append(array.getElementType(), elements, element)));
            default -> type.writeLong(builder, value.longValue());
        }
    }
}
