package dev.silt.metadata.summary;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.collect.ImmutableList;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.PartitionValues;
import dev.silt.metadata.schema.StatisticsJson;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.TrinoException;
import jakarta.annotation.Nullable;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * A file's statistics as its writer stated them, for showing. Skipping must not use these, since writers cut bounds short.
 */
public final class StatedStatistics
{
    private final TableStore store;
    private final JsonNode json;

    public StatedStatistics(TableStore store, AddFile file)
    {
        this.store = store;
        this.json = file.stats().map(StatedStatistics::parse).orElse(MissingNode.getInstance());
    }

    /**
     * Deleted rows included.
     */
    public Optional<Long> recordCount()
    {
        return count(json.path(StatisticsJson.RECORD_COUNT));
    }

    public Optional<Boolean> tightBounds()
    {
        return Optional.of(json.path(StatisticsJson.TIGHT_BOUNDS)).filter(JsonNode::isBoolean).map(JsonNode::booleanValue);
    }

    /**
     * One for each of some columns that are not structs.
     */
    public List<StatedColumn> summarize(List<Column> leaves)
    {
        ImmutableList.Builder<StatedColumn> summaries = ImmutableList.builder();
        Optional<Long> records = recordCount();
        for (Column leaf : leaves) {
            List<Field> path = leaf.fields();
            Optional<Long> nulls = count(find(StatisticsJson.NULL_COUNT, path));
            summaries.add(new StatedColumn(
                    bound(path.getLast(), find(StatisticsJson.MIN_VALUES, path)),
                    bound(path.getLast(), find(StatisticsJson.MAX_VALUES, path)),
                    nulls.orElse(null),
                    records.isPresent() && (records.equals(nulls) || records.get() == 0)));
        }
        return summaries.build();
    }

    private JsonNode find(String section, List<Field> path)
    {
        JsonNode node = json.path(section);
        for (Field field : path) {
            node = child(node, field.physicalName());
        }
        return node;
    }

    private static JsonNode child(JsonNode parent, String name)
    {
        if (parent.has(name)) {
            return parent.get(name);
        }
        for (Map.Entry<String, JsonNode> entry : parent.properties()) {
            if (entry.getKey().equalsIgnoreCase(name)) {
                return entry.getValue();
            }
        }
        return MissingNode.getInstance();
    }

    @Nullable
    private Object bound(Field field, JsonNode value)
    {
        if (!value.isValueNode() || value.isNull() || !StatisticsJson.hasBounds(field.type())) {
            return null;
        }
        if (field.type().equals(VARCHAR)) {
            return value.isTextual() ? utf8Slice(value.textValue()) : null;
        }
        try {
            // Bounds are spelled as partition values are
            return PartitionValues.parse(store, field, value.asText());
        }
        catch (TrinoException _) {
            return null;
        }
    }

    private static Optional<Long> count(JsonNode value)
    {
        return value.isIntegralNumber() && value.canConvertToLong() && value.longValue() >= 0 ? Optional.of(value.longValue()) : Optional.empty();
    }

    private static JsonNode parse(String text)
    {
        try {
            return ActionJson.parse("stats", text);
        }
        catch (MalformedException _) {
            return MissingNode.getInstance();
        }
    }
}
