package dev.silt.metadata.action;

import com.fasterxml.jackson.databind.node.ObjectNode;

import java.util.OptionalLong;

public record SetTransaction(String appId, long version, OptionalLong lastUpdated)
        implements Action
{
    static SetTransaction fromJson(JsonFields fields)
    {
        return new SetTransaction(fields.text("appId"), fields.number("version"), fields.optionalNumber("lastUpdated"));
    }

    @Override
    public String key()
    {
        return "txn";
    }

    @Override
    public ObjectNode toJson()
    {
        ObjectNode json = JsonFields.newObject().put("appId", appId).put("version", version);
        lastUpdated.ifPresent(value -> json.put("lastUpdated", value));
        return json;
    }
}
