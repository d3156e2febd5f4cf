package dev.silt.metadata.action;

import com.fasterxml.jackson.databind.node.ObjectNode;

public record Sidecar(String path, long sizeInBytes, long modificationTime)
        implements Action
{
    public static final String FOLDER = "_sidecars";

    /**
     * Relative to the table. A sidecar is always in the table's own log, wherever the table was when its path was written.
     */
    public String logPath()
    {
        return "_delta_log/" + FOLDER + "/" + path.substring(path.lastIndexOf('/') + 1);
    }

    static Sidecar fromJson(JsonFields fields)
    {
        return new Sidecar(fields.text("path"), fields.count("sizeInBytes", Long.MAX_VALUE), fields.optionalNumber("modificationTime").orElse(0));
    }

    @Override
    public String key()
    {
        return "sidecar";
    }

    @Override
    public ObjectNode toJson()
    {
        return JsonFields.newObject().put("path", path).put("sizeInBytes", sizeInBytes).put("modificationTime", modificationTime);
    }
}
