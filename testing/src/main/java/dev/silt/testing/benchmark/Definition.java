package dev.silt.testing.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.silt.testing.benchmark.TableContent.Trait;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.UUID;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

/** The actions that define a generated table, and the names that its files use. */
record Definition(TableContent content)
{
    static final String PARTITION_COLUMN = "part";
    static final int CHECKPOINT_INTERVAL = 100;
    static final long TIME = Instant.parse("2025-01-01T00:00:00Z").toEpochMilli();

    UUID id(String name)
    {
        return UUID.nameUUIDFromBytes((content + name).getBytes(UTF_8));
    }

    List<Column> physicalColumns()
    {
        return content.columns().stream().map(column -> new Column(physicalName(column), column.type())).toList();
    }

    String parquetFields()
    {
        return Streams.mapWithIndex(physicalColumns().stream(), (column, index) -> column.parquetField(fieldId(index))).collect(joining(" "));
    }

    /** The protocol, the metadata and the domains. */
    List<JsonNode> actions(long rows)
    {
        List<JsonNode> actions = Lists.newArrayList(protocol(), metadata());
        if (content.has(Trait.ROW_TRACKING)) {
            actions.add(domain("delta.rowTracking", "{\"rowIdHighWaterMark\":%s}".formatted(rows - 1)));
        }
        if (content.has(Trait.CLUSTERED)) {
            actions.add(domain("delta.clustering", "{\"clusteringColumns\":[[\"customer\"],[\"amount\"]]}"));
        }
        return actions;
    }

    static ObjectNode object()
    {
        return JsonNodeFactory.instance.objectNode();
    }

    private String physicalName(Column column)
    {
        return content.has(Trait.COLUMN_MAPPING) ? "col-" + id(column.name()) : column.name();
    }

    private OptionalInt fieldId(long index)
    {
        return content.has(Trait.COLUMN_MAPPING) ? OptionalInt.of((int) index + 1) : OptionalInt.empty();
    }

    private JsonNode protocol()
    {
        if (content.has(Trait.REMOVED_FILES)) {
            return object().set("protocol", object().put("minReaderVersion", 1).put("minWriterVersion", 2));
        }
        ObjectNode protocol = object().put("minReaderVersion", 3).put("minWriterVersion", 7);
        ArrayNode readers = protocol.putArray("readerFeatures").add("deletionVectors");
        ifHas(Trait.V2_CHECKPOINT, () -> readers.add("v2Checkpoint"));
        ifHas(Trait.COLUMN_MAPPING, () -> readers.add("columnMapping"));
        ArrayNode writers = protocol.putArray("writerFeatures").addAll(readers);
        ifHas(Trait.CHANGE_FEED, () -> writers.add("changeDataFeed"));
        ifHas(Trait.ROW_TRACKING, () -> writers.add("rowTracking").add("domainMetadata"));
        ifHas(Trait.CLUSTERED, () -> writers.add("clustering").add("domainMetadata"));
        return object().set("protocol", protocol);
    }

    private JsonNode metadata()
    {
        ObjectNode metadata = object().put("id", id("table").toString()).put("schemaString", schema().toString()).put("createdTime", TIME);
        metadata.putObject("format").put("provider", "parquet").putObject("options");
        ArrayNode partitionColumns = metadata.putArray("partitionColumns");
        ifHas(Trait.PARTITIONED, () -> partitionColumns.add(PARTITION_COLUMN));
        ObjectNode properties = metadata.putObject("configuration")
                .put("delta.enableDeletionVectors", String.valueOf(!content.has(Trait.REMOVED_FILES)))
                .put("delta.checkpointInterval", String.valueOf(CHECKPOINT_INTERVAL));
        ifHas(Trait.V2_CHECKPOINT, () -> properties.put("delta.checkpointPolicy", "v2"));
        ifHas(Trait.COLUMN_MAPPING, () -> properties.put("delta.columnMapping.mode", "name").put("delta.columnMapping.maxColumnId", String.valueOf(content.columns().size())));
        ifHas(Trait.CHANGE_FEED, () -> properties.put("delta.enableChangeDataFeed", "true"));
        ifHas(Trait.REMOVED_FILES, () -> properties.put("delta.deletedFileRetentionDuration", "interval 0 seconds"));
        ifHas(Trait.ROW_TRACKING, () -> properties.put("delta.enableRowTracking", "true")
                .put("delta.rowTracking.materializedRowIdColumnName", "_row-id-col-" + id("row id"))
                .put("delta.rowTracking.materializedRowCommitVersionColumnName", "_row-commit-version-col-" + id("row version")));
        return object().set("metaData", metadata);
    }

    private JsonNode schema()
    {
        List<Column> columns = new ArrayList<>(content.columns());
        ifHas(Trait.PARTITIONED, () -> columns.add(new Column(PARTITION_COLUMN, Column.Type.LONG)));
        ObjectNode schema = object().put("type", "struct");
        ArrayNode fields = schema.putArray("fields");
        for (Column column : columns) {
            OptionalInt fieldId = fieldId(fields.size());
            ObjectNode metadata = fields.addObject().put("name", column.name()).put("type", column.deltaType()).put("nullable", true).putObject("metadata");
            fieldId.ifPresent(id -> metadata.put("delta.columnMapping.id", id).put("delta.columnMapping.physicalName", physicalName(column)));
        }
        return schema;
    }

    private static JsonNode domain(String name, String configuration)
    {
        return object().set("domainMetadata", object().put("domain", name).put("configuration", configuration).put("removed", false));
    }

    private void ifHas(Trait trait, Runnable change)
    {
        if (content.has(trait)) {
            change.run();
        }
    }
}
