package dev.silt.metadata.action;

import com.fasterxml.jackson.databind.node.ObjectNode;

public record CheckpointMetadata(long version)
        implements Action
{
    static CheckpointMetadata fromJson(JsonFields fields)
    {
        return new CheckpointMetadata(fields.number("version"));
    }

    @Override
    public String key()
    {
        return "checkpointMetadata";
    }

    @Override
    public ObjectNode toJson()
    {
        return JsonFields.newObject().put("version", version);
    }
}
