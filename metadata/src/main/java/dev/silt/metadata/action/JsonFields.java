package dev.silt.metadata.action;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.error.MalformedException;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Collections.unmodifiableMap;

/**
 * Typed access to the fields of an action. JSON null and absence mean the same.
 */
record JsonFields(String owner, JsonNode node)
{
    JsonFields
    {
        if (!node.isObject()) {
            throw new MalformedException(owner + " is not a JSON object");
        }
    }

    static ObjectNode newObject()
    {
        return JsonNodeFactory.instance.objectNode();
    }

    static ObjectNode toJson(Map<String, String> map)
    {
        ObjectNode object = newObject();
        map.forEach(object::put);
        return object;
    }

    static ArrayNode toJson(Collection<String> texts)
    {
        ArrayNode array = JsonNodeFactory.instance.arrayNode();
        texts.forEach(array::add);
        return array;
    }

    String text(String name)
    {
        return optionalText(name).orElseThrow(() -> missing(name));
    }

    Optional<String> optionalText(String name)
    {
        return get(name, JsonNode::isTextual, "a string").map(JsonNode::textValue);
    }

    long number(String name)
    {
        return optionalNumber(name).orElseThrow(() -> missing(name));
    }

    OptionalLong optionalNumber(String name)
    {
        return get(name, value -> value.canConvertToExactIntegral() && value.canConvertToLong(), "a whole number")
                .map(value -> OptionalLong.of(value.longValue()))
                .orElse(OptionalLong.empty());
    }

    long count(String name, long limit)
    {
        long value = number(name);
        if (value < 0 || value > limit) {
            throw new MalformedException("%s.%s is out of range: %s".formatted(owner, name, value));
        }
        return value;
    }

    boolean flag(String name, boolean whenAbsent)
    {
        return get(name, JsonNode::isBoolean, "true or false").map(JsonNode::booleanValue).orElse(whenAbsent);
    }

    Optional<JsonFields> object(String name)
    {
        return get(name, JsonNode::isObject, "an object").map(value -> new JsonFields(owner + "." + name, value));
    }

    Optional<List<String>> texts(String name)
    {
        return get(name, value -> value.isArray() && value.valueStream().allMatch(JsonNode::isTextual), "a list of strings")
                .map(array -> array.valueStream().map(JsonNode::textValue).collect(toImmutableList()));
    }

    /**
     * The values may be null.
     */
    Map<String, String> map(String name)
    {
        return optionalMap(name).orElse(ImmutableMap.of());
    }

    Optional<Map<String, String>> optionalMap(String name)
    {
        return get(name, JsonNode::isObject, "an object").map(JsonFields::toMap);
    }

    static Map<String, String> toMap(JsonNode object)
    {
        if (object.isEmpty()) {
            return ImmutableMap.of();
        }
        Map<String, String> map = new LinkedHashMap<>();
        object.forEachEntry((key, value) -> map.put(key, value.isNull() || value.isTextual() ? value.textValue() : value.toString()));
        return unmodifiableMap(map);
    }

    private Optional<JsonNode> get(String name, Predicate<JsonNode> isValid, String expected)
    {
        JsonNode value = node.get(name);
        if (value == null || value.isNull()) {
            return Optional.empty();
        }
        if (!isValid.test(value)) {
            throw new MalformedException("%s.%s is not %s".formatted(owner, name, expected));
        }
        return Optional.of(value);
    }

    private MalformedException missing(String name)
    {
        return new MalformedException("%s has no %s".formatted(owner, name));
    }
}
