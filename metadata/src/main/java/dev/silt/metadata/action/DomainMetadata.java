package dev.silt.metadata.action;

import com.fasterxml.jackson.databind.node.ObjectNode;

public record DomainMetadata(String domain, String configuration, boolean removed)
        implements Action
{
    static DomainMetadata fromJson(JsonFields fields)
    {
        return new DomainMetadata(fields.text("domain"), fields.optionalText("configuration").orElse(""), fields.flag("removed", false));
    }

    @Override
    public String key()
    {
        return "domainMetadata";
    }

    @Override
    public ObjectNode toJson()
    {
        return JsonFields.newObject().put("domain", domain).put("configuration", configuration).put("removed", removed);
    }
}
