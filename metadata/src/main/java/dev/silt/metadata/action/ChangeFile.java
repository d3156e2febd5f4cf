package dev.silt.metadata.action;

import com.fasterxml.jackson.databind.node.ObjectNode;

/**
 * The {@code cdc} action: a file of the rows that one commit changed.
 */
public record ChangeFile(DataFile file)
        implements Action
{
    static ChangeFile fromJson(JsonFields fields)
    {
        return new ChangeFile(DataFile.fromJson(fields, fields.count("size", Long.MAX_VALUE), 0));
    }

    @Override
    public String key()
    {
        return "cdc";
    }

    @Override
    public ObjectNode toJson()
    {
        return file.toJson(true).put("dataChange", false);
    }
}
