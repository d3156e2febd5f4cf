package dev.silt.metadata.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.error.MalformedException;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

import static com.google.common.base.Strings.isNullOrEmpty;
import static java.util.Locale.ENGLISH;

/**
 * The schema string of a {@code metaData} action.
 */
public final class SchemaJson
{
    public static final int MAX_DEPTH = 100;

    private SchemaJson() {}

    public static List<Field> parse(String schemaString, ColumnMapping mapping)
    {
        if (schemaString.isBlank()) {
            return ImmutableList.of();
        }
        return structFields(ActionJson.parse("the schema", schemaString), mapping, 1);
    }

    public static String write(List<Field> columns)
    {
        return toJson(Field.of("", Field.STRUCT, columns)).toString();
    }

    private static List<Field> structFields(JsonNode struct, ColumnMapping mapping, int depth)
    {
        if (!struct.path("fields").isArray()) {
            throw new MalformedException("a struct in the schema has no list of fields");
        }
        Set<String> names = new HashSet<>();
        Set<Object> stored = new HashSet<>();
        ImmutableList.Builder<Field> fields = ImmutableList.builder();
        for (JsonNode json : struct.get("fields")) {
            Field field = structField(json, mapping, depth);
            if (!names.add(field.name().toLowerCase(ENGLISH))) {
                throw new MalformedException("the schema has two fields named %s, letter case aside".formatted(field.name()));
            }
            // Either would be read from the other's values
            if (!stored.add(field.physicalName()) || (mapping == ColumnMapping.ID && !stored.add(field.id()))) {
                throw new MalformedException("field %s has the physical name or the id of another".formatted(field.name()));
            }
            fields.add(field);
        }
        return fields.build();
    }

    private static Field structField(JsonNode json, ColumnMapping mapping, int depth)
    {
        String name = json.path("name").textValue();
        if (isNullOrEmpty(name)) {
            throw new MalformedException("a field in the schema has no name");
        }
        Field field = typed(name, json.path("type"), json.path("nullable"), mapping, depth);
        JsonNode metadata = json.path("metadata");
        Map<String, String> entries = new LinkedHashMap<>(field.metadata());
        metadata.properties().forEach(entry -> entries.putIfAbsent(entry.getKey(), entry.getValue().toString()));
        if (mapping == ColumnMapping.NONE) {
            return new Field(name, name, OptionalInt.empty(), field.kind(), field.nullable(), field.children(), entries);
        }
        JsonNode physicalName = metadata.path(ColumnMapping.PHYSICAL_NAME_KEY);
        JsonNode id = metadata.path(ColumnMapping.ID_KEY);
        if (!physicalName.isTextual() || !id.canConvertToInt() || !id.canConvertToExactIntegral()) {
            throw new MalformedException("field %s lacks the physical name or the id that column mapping needs".formatted(name));
        }
        return new Field(name, physicalName.textValue(), OptionalInt.of(id.intValue()), field.kind(), field.nullable(), field.children(), entries);
    }

    private static Field typed(String name, JsonNode type, JsonNode nullable, ColumnMapping mapping, int depth)
    {
        if (depth > MAX_DEPTH) {
            throw new MalformedException("the schema nests deeper than the limit of %s levels".formatted(MAX_DEPTH));
        }
        String kind = type.isObject() ? type.path("type").asText() : type.asText();
        if (kind.equals("udt") && type.has("sqlType")) {
            // Spark does not map the fields inside such a type
            return withoutUserTypes(typed(name, type.get("sqlType"), nullable, ColumnMapping.NONE, depth + 1)).withMetadata(Field.USER_TYPE_KEY, Optional.of(type));
        }
        Field field = switch (kind) {
            case Field.STRUCT -> Field.of(name, kind, structFields(type, mapping, depth + 1));
            case Field.ARRAY -> Field.arrayOf(name, typed(name, type.path("elementType"), type.path("containsNull"), mapping, depth + 1));
            case Field.MAP -> Field.mapOf(
                    name,
                    typed(name, type.path("keyType"), BooleanNode.FALSE, mapping, depth + 1),
                    typed(name, type.path("valueType"), type.path("valueContainsNull"), mapping, depth + 1));
            default -> Field.of(name, kind);
        };
        if (field.children().isEmpty() && DeltaTypes.primitive(kind).isEmpty()) {
            throw new MalformedException("field %s has a type that Trino cannot represent: %s".formatted(name, type));
        }
        return field.withNullable(nullable.asBoolean(true));
    }

    // The outermost one holds the text of all within it
    private static Field withoutUserTypes(Field field)
    {
        return field.withChildren(Lists.transform(field.children(), SchemaJson::withoutUserTypes)).withMetadata(Field.USER_TYPE_KEY, Optional.empty());
    }

    private static JsonNode toJson(Field field)
    {
        Optional<JsonNode> userType = field.metadataValue(Field.USER_TYPE_KEY);
        if (userType.isPresent()) {
            Field stored = typed(field.name(), userType.get(), BooleanNode.TRUE, ColumnMapping.NONE, 1);
            if (!stored.is(field.kind()) || !stored.children().equals(field.children())) {
                throw new MalformedException("field %s has a user-defined type of Spark's, whose parts cannot be changed".formatted(field.name()));
            }
            return userType.get();
        }
        ObjectNode type = ActionJson.MAPPER.createObjectNode().put("type", field.kind());
        List<Field> children = field.children();
        switch (field.kind()) {
            case Field.STRUCT -> {
                ArrayNode fields = type.putArray("fields");
                for (Field child : children) {
                    ObjectNode json = fields.addObject().put("name", child.name());
                    json.set("type", toJson(child));
                    ObjectNode metadata = json.put("nullable", child.nullable()).putObject("metadata");
                    child.metadata().forEach((key, value) -> metadata.set(key, ActionJson.parse(key, value)));
                    metadata.remove(Field.USER_TYPE_KEY);
                }
            }
            case Field.ARRAY -> {
                type.set("elementType", toJson(children.getFirst()));
                type.put("containsNull", children.getFirst().nullable());
            }
            case Field.MAP -> {
                type.set("keyType", toJson(children.getFirst()));
                type.set("valueType", toJson(children.getLast()));
                type.put("valueContainsNull", children.getLast().nullable());
            }
            default -> {
                return TextNode.valueOf(field.kind());
            }
        }
        return type;
    }
}
