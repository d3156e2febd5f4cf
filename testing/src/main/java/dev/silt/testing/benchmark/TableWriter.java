package dev.silt.testing.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import org.roaringbitmap.RoaringBitmap;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

/** Writes a Delta table the way Spark would, with no code of either connector. */
final class TableWriter
{
    /** Raise this when the same recipe comes to give another table, so that stored tables are not reused. */
    static final int REVISION = 1;
    static final int CHECKPOINT_INTERVAL = 100;

    private static final long TIME = Instant.parse("2025-01-01T00:00:00Z").toEpochMilli();
    private static final String MAP = "(MAP) { repeated group key_value { required binary key (STRING); optional binary value (STRING); } }";
    private static final String LIST = "(LIST) { repeated group list { optional binary element (STRING); } }";
    private static final String VECTOR = """
            { optional binary storageType (STRING); optional binary pathOrInlineDv (STRING); optional int32 offset;
              optional int32 sizeInBytes; optional int64 cardinality; }""";
    private static final String CHECKPOINT_FIELDS = """
            optional group txn { optional binary appId (STRING); optional int64 version; optional int64 lastUpdated; }
            optional group add {
              optional binary path (STRING); optional group partitionValues $MAP optional int64 size; optional int64 modificationTime;
              optional boolean dataChange; optional group tags $MAP optional group deletionVector $VECTOR optional binary stats (STRING); }
            optional group remove {
              optional binary path (STRING); optional int64 deletionTimestamp; optional boolean dataChange; optional boolean extendedFileMetadata;
              optional group partitionValues $MAP optional int64 size; optional group deletionVector $VECTOR }
            optional group metaData {
              optional binary id (STRING); optional binary name (STRING); optional binary description (STRING);
              optional group format { optional binary provider (STRING); optional group options $MAP }
              optional binary schemaString (STRING); optional group partitionColumns $LIST optional group configuration $MAP optional int64 createdTime; }
            optional group protocol {
              optional int32 minReaderVersion; optional int32 minWriterVersion; optional group readerFeatures $LIST optional group writerFeatures $LIST }
            """.replace("$MAP", MAP).replace("$LIST", LIST).replace("$VECTOR", VECTOR);

    private final TableContent content;
    private final List<Column> columns;
    private final Path folder;
    private final Path log;
    private long lastFileSize;

    private TableWriter(TableContent content, Path folder)
    {
        this.content = content;
        this.columns = content.columns();
        this.folder = folder;
        this.log = folder.resolve("_delta_log");
    }

    static void write(TableContent content, Path folder)
            throws IOException
    {
        new TableWriter(content, folder).write();
    }

    private void write()
            throws IOException
    {
        Files.createDirectories(log);
        List<JsonNode> actions = Lists.newArrayList(commitInfo(0), protocol(), metadata());
        if (content.layout() == TableContent.Layout.PLAIN || content.layout() == TableContent.Layout.DELETION_VECTORS) {
            for (int file = 0; file < content.files(); file++) {
                actions.add(add(file, true));
            }
        }
        else {
            writeCheckpoint();
        }
        writeCommit(0, actions);
    }

    // The commits between the first and the checkpoint are left out, as after log clean-up. The peer refuses to write without the first.
    private void writeCheckpoint()
            throws IOException
    {
        // Spark partitions its state by a hash of the path, so a checkpoint is not in the order of the data
        List<Integer> files = new ArrayList<>(IntStream.range(0, content.files()).boxed().toList());
        Collections.shuffle(files.subList(1, files.size()), new Random(content.toString().hashCode()));
        try (ParquetFile checkpoint = new ParquetFile(log.resolve("%020d.checkpoint.parquet".formatted(CHECKPOINT_INTERVAL)), CHECKPOINT_FIELDS)) {
            checkpoint.writeAction(protocol());
            checkpoint.writeAction(metadata());
            for (int file : files) {
                checkpoint.writeAction(add(file, false));
            }
        }
        writeCommit(CHECKPOINT_INTERVAL, ImmutableList.of(commitInfo(CHECKPOINT_INTERVAL)));
        Files.writeString(log.resolve("_last_checkpoint"), object().put("version", CHECKPOINT_INTERVAL).put("size", files.size() + 2).toString());
    }

    private void writeCommit(int version, List<JsonNode> actions)
            throws IOException
    {
        Files.write(log.resolve("%020d.json".formatted(version)), Lists.transform(actions, JsonNode::toString));
    }

    private JsonNode add(int file, boolean dataChange)
            throws IOException
    {
        String path = "part-%05d-%s-c000.snappy.parquet".formatted(file % 200, id("file " + file));
        FileStatistics statistics = new FileStatistics(columns);
        if (content.isStored(file)) {
            try (ParquetFile parquet = new ParquetFile(folder.resolve(path), columns.stream().map(Column::parquetField).collect(joining(" ")))) {
                for (Iterator<List<Object>> rows = content.rows(file).iterator(); rows.hasNext(); ) {
                    List<Object> row = rows.next();
                    parquet.writeRow(row);
                    statistics.add(row);
                }
            }
            lastFileSize = Files.size(folder.resolve(path));
        }
        else {
            content.rows(file).forEach(statistics::add);
        }

        boolean hasVector = content.layout() == TableContent.Layout.DELETION_VECTORS;
        ObjectNode add = object().put("path", path).put("size", lastFileSize).put("modificationTime", TIME + file).put("dataChange", dataChange);
        add.put("stats", statistics.toJson(!hasVector)).putObject("partitionValues");
        if (hasVector) {
            int[] positions = new Random(file).ints(0, statistics.rows()).distinct().limit(Math.max(1, statistics.rows() / 100)).toArray();
            add.set("deletionVector", VectorFile.write(folder, id("vector " + file), RoaringBitmap.bitmapOfUnordered(positions)));
        }
        return object().set("add", add);
    }

    private JsonNode metadata()
    {
        ObjectNode schema = object().put("type", "struct");
        ArrayNode fields = schema.putArray("fields");
        columns.forEach(column -> fields.addObject().put("name", column.name()).put("type", column.deltaType()).put("nullable", true).putObject("metadata"));

        ObjectNode metadata = object().put("id", id("table").toString()).put("schemaString", schema.toString()).put("createdTime", TIME);
        metadata.putObject("format").put("provider", "parquet").putObject("options");
        metadata.putArray("partitionColumns");
        metadata.putObject("configuration")
                .put("delta.enableDeletionVectors", "true")
                .put("delta.checkpointInterval", String.valueOf(content.layout() == TableContent.Layout.CHECKPOINT_EVERY_COMMIT ? 1 : CHECKPOINT_INTERVAL));
        return object().set("metaData", metadata);
    }

    private static JsonNode protocol()
    {
        ObjectNode protocol = object().put("minReaderVersion", 3).put("minWriterVersion", 7);
        protocol.putArray("readerFeatures").add("deletionVectors");
        protocol.putArray("writerFeatures").add("deletionVectors");
        return object().set("protocol", protocol);
    }

    private static JsonNode commitInfo(int version)
    {
        ObjectNode commitInfo = object().put("timestamp", TIME + version).put("operation", "WRITE").put("isolationLevel", "Serializable").put("isBlindAppend", true);
        commitInfo.putObject("operationParameters").put("mode", "Append");
        return object().set("commitInfo", commitInfo);
    }

    private UUID id(String name)
    {
        return UUID.nameUUIDFromBytes((content + name).getBytes(UTF_8));
    }

    private static ObjectNode object()
    {
        return JsonNodeFactory.instance.objectNode();
    }
}
