package dev.silt.metadata.action;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.error.MalformedException;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

public record AddFile(DataFile file, boolean dataChange, Optional<String> stats, Map<String, String> tags, Optional<String> clusteringProvider)
        implements Action
{
    public AddFile(DataFile file, Optional<String> stats)
    {
        this(file, true, stats, ImmutableMap.of(), Optional.empty());
    }

    /**
     * The action that removes exactly this logical file, so with its deletion vector.
     */
    public RemoveFile toRemove(long timestamp, boolean changesData)
    {
        return new RemoveFile(file, OptionalLong.of(timestamp), changesData, true, tags);
    }

    /**
     * This file added again with more rows deleted. Its bounds are no longer tight.
     *
     * @param rowCount the physical number of rows, which a file with a vector must state
     */
    public AddFile withDeletionVector(DeletionVectorDescriptor vector, long rowCount)
    {
        // Null counts mean nothing beside a record count that was wrong
        ObjectNode statistics = statistics().filter(json -> recordCount(json) == rowCount).orElseGet(JsonFields::newObject);
        statistics.put("numRecords", rowCount).put("tightBounds", false);
        return new AddFile(file.withDeletionVector(Optional.of(vector)), true, Optional.of(statistics.toString()), tags, clusteringProvider);
    }

    public AddFile withFile(DataFile other)
    {
        return new AddFile(other, dataChange, stats, tags, clusteringProvider);
    }

    public OptionalLong recordCount()
    {
        long count = statistics().map(AddFile::recordCount).orElse(-1L);
        return count < 0 ? OptionalLong.empty() : OptionalLong.of(count);
    }

    public boolean hasStatisticsFor(List<String> physicalPath)
    {
        JsonNode counts = statistics().map(json -> json.path("nullCount")).orElse(MissingNode.getInstance());
        for (String name : physicalPath) {
            counts = counts.path(name);
        }
        return counts.isNumber();
    }

    private static long recordCount(JsonNode statistics)
    {
        JsonNode count = statistics.path("numRecords");
        return count.isIntegralNumber() && count.canConvertToLong() ? count.longValue() : -1;
    }

    private Optional<ObjectNode> statistics()
    {
        try {
            return stats.map(json -> ActionJson.parse("stats", json)).filter(JsonNode::isObject).map(ObjectNode.class::cast);
        }
        catch (MalformedException _) {
            return Optional.empty();
        }
    }

    static AddFile fromJson(JsonFields fields)
    {
        return new AddFile(
                DataFile.fromJson(fields, fields.count("size", Long.MAX_VALUE), fields.optionalNumber("modificationTime").orElse(0)),
                fields.flag("dataChange", true),
                Optional.ofNullable(fields.node().path("stats").textValue()),
                fields.map("tags"),
                fields.optionalText("clusteringProvider"));
    }

    @Override
    public String key()
    {
        return "add";
    }

    @Override
    public ObjectNode toJson()
    {
        ObjectNode json = file.toJson(true).put("modificationTime", file.modificationTime()).put("dataChange", dataChange);
        stats.ifPresent(value -> json.put("stats", value));
        if (!tags.isEmpty()) {
            json.set("tags", JsonFields.toJson(tags));
        }
        clusteringProvider.ifPresent(value -> json.put("clusteringProvider", value));
        return json;
    }
}
