package dev.silt.metadata.action;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static java.util.UUID.randomUUID;

/**
 * A table's identity, schema and properties.
 *
 * @param otherFields the fields that we do not interpret, as JSON text, which every change carries forward
 */
public record Metadata(
        String id,
        Optional<String> description,
        String schemaString,
        List<String> partitionColumns,
        Map<String, String> configuration,
        String otherFields)
        implements Action
{
    public static Metadata create(String schemaString, List<String> partitionColumns, Map<String, String> configuration)
    {
        ObjectNode other = JsonFields.newObject();
        other.putObject("format").put("provider", "parquet").putObject("options");
        other.put("createdTime", System.currentTimeMillis());
        return new Metadata(randomUUID().toString(), Optional.empty(), schemaString, partitionColumns, configuration, other.toString());
    }

    public Metadata withDescription(Optional<String> newDescription)
    {
        return new Metadata(id, newDescription, schemaString, partitionColumns, configuration, otherFields);
    }

    public Metadata withSchema(String newSchemaString, List<String> newPartitionColumns)
    {
        return new Metadata(id, description, newSchemaString, newPartitionColumns, configuration, otherFields);
    }

    public Metadata withConfiguration(Map<String, String> newConfiguration)
    {
        return new Metadata(id, description, schemaString, partitionColumns, newConfiguration, otherFields);
    }

    static Metadata fromJson(JsonFields fields)
    {
        ObjectNode other = fields.node().deepCopy();
        other.remove(ImmutableList.of("id", "description", "schemaString", "partitionColumns", "configuration"));
        return new Metadata(
                fields.text("id"),
                fields.optionalText("description"),
                // A streaming writer may create a table before it knows the schema
                fields.optionalText("schemaString").orElse(""),
                fields.texts("partitionColumns").orElse(ImmutableList.of()),
                fields.map("configuration"),
                other.toString());
    }

    @Override
    public String key()
    {
        return "metaData";
    }

    @Override
    public ObjectNode toJson()
    {
        ObjectNode json = JsonFields.newObject().put("id", id);
        description.ifPresent(value -> json.put("description", value));
        json.put("schemaString", schemaString);
        json.set("partitionColumns", JsonFields.toJson(partitionColumns));
        json.set("configuration", JsonFields.toJson(configuration));
        return json.setAll((ObjectNode) ActionJson.parse("metaData", otherFields));
    }
}
