package dev.silt.metadata.action;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Writers may store anything here, so a field of an unexpected type reads as absent.
 */
public record CommitInfo(ObjectNode json)
        implements Action
{
    public static final String IN_COMMIT_TIMESTAMP = "inCommitTimestamp";

    public Optional<String> text(String name)
    {
        return Optional.ofNullable(json.path(name).textValue());
    }

    public OptionalLong number(String name)
    {
        JsonNode value = json.path(name);
        return value.canConvertToLong() ? OptionalLong.of(value.longValue()) : OptionalLong.empty();
    }

    public Optional<Boolean> isBlindAppend()
    {
        return Optional.of(json.path("isBlindAppend")).filter(JsonNode::isBoolean).map(JsonNode::booleanValue);
    }

    public Optional<Map<String, String>> map(String name)
    {
        return Optional.of(json.path(name)).filter(JsonNode::isObject).map(JsonFields::toMap);
    }

    @Override
    public String key()
    {
        return "commitInfo";
    }

    @Override
    public ObjectNode toJson()
    {
        return json;
    }
}
