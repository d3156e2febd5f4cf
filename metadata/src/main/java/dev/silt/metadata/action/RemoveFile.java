package dev.silt.metadata.action;

import com.fasterxml.jackson.databind.node.ObjectNode;

import java.util.Map;
import java.util.OptionalLong;

/**
 * The removal of one logical file.
 *
 * @param extendedFileMetadata whether the size and the partition values of {@code file} are known
 */
public record RemoveFile(DataFile file, OptionalLong deletionTimestamp, boolean dataChange, boolean extendedFileMetadata, Map<String, String> tags)
        implements Action
{
    static RemoveFile fromJson(JsonFields fields)
    {
        OptionalLong size = fields.optionalNumber("size");
        return new RemoveFile(
                DataFile.fromJson(fields, size.orElse(0), 0),
                fields.optionalNumber("deletionTimestamp"),
                fields.flag("dataChange", true),
                fields.flag("extendedFileMetadata", true) && size.isPresent() && fields.object("partitionValues").isPresent(),
                fields.map("tags"));
    }

    @Override
    public String key()
    {
        return "remove";
    }

    @Override
    public ObjectNode toJson()
    {
        ObjectNode json = file.toJson(extendedFileMetadata).put("dataChange", dataChange).put("extendedFileMetadata", extendedFileMetadata);
        deletionTimestamp.ifPresent(value -> json.put("deletionTimestamp", value));
        if (!tags.isEmpty()) {
            json.set("tags", JsonFields.toJson(tags));
        }
        return json;
    }
}
