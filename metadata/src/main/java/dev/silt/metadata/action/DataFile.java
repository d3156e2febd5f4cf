package dev.silt.metadata.action;

import com.fasterxml.jackson.databind.node.ObjectNode;

import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What a reader needs to know of a logical file.
 *
 * @param path as the log spells it: a URI, relative or absolute
 * @param partitionValues by physical column name; the values may be null
 */
public record DataFile(
        String path,
        long size,
        long modificationTime,
        Map<String, String> partitionValues,
        Optional<DeletionVectorDescriptor> deletionVector,
        OptionalLong baseRowId,
        OptionalLong defaultRowCommitVersion)
{
    public DataFile(String path, long size, long modificationTime, Map<String, String> partitionValues)
    {
        this(path, size, modificationTime, partitionValues, Optional.empty(), OptionalLong.empty(), OptionalLong.empty());
    }

    public long deletedCount()
    {
        return deletionVector.map(DeletionVectorDescriptor::cardinality).orElse(0L);
    }

    public DataFile withDeletionVector(Optional<DeletionVectorDescriptor> vector)
    {
        return new DataFile(path, size, modificationTime, partitionValues, vector, baseRowId, defaultRowCommitVersion);
    }

    public DataFile withRowTracking(long firstRowId, long commitVersion)
    {
        return new DataFile(path, size, modificationTime, partitionValues, deletionVector, OptionalLong.of(firstRowId), OptionalLong.of(commitVersion));
    }

    static DataFile fromJson(JsonFields fields, long size, long modificationTime)
    {
        return new DataFile(
                fields.text("path"),
                size,
                modificationTime,
                fields.map("partitionValues"),
                fields.object("deletionVector").map(DeletionVectorDescriptor::fromFields),
                fields.optionalNumber("baseRowId"),
                fields.optionalNumber("defaultRowCommitVersion"));
    }

    /**
     * The fields that all file actions share.
     */
    ObjectNode toJson(boolean withSizeAndPartition)
    {
        ObjectNode json = JsonFields.newObject().put("path", path);
        if (withSizeAndPartition) {
            json.set("partitionValues", JsonFields.toJson(partitionValues));
            json.put("size", size);
        }
        deletionVector.ifPresent(vector -> json.set("deletionVector", vector.toJson()));
        baseRowId.ifPresent(value -> json.put("baseRowId", value));
        defaultRowCommitVersion.ifPresent(value -> json.put("defaultRowCommitVersion", value));
        return json;
    }
}
