package dev.silt.testing.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.silt.testing.benchmark.TableContent.Trait;
import org.roaringbitmap.RoaringBitmap;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

import static dev.silt.testing.benchmark.Definition.CHECKPOINT_INTERVAL;
import static dev.silt.testing.benchmark.Definition.TIME;
import static dev.silt.testing.benchmark.Definition.object;

/** Writes a Delta table the way Spark would, with no code of either connector. */
final class TableWriter
{
    /** Raise this when the same recipe comes to give another table, so that stored tables are not reused. */
    static final int REVISION = 2;

    private static final int FILES_PER_BATCH = 5000;
    private static final int FILES_PER_SIDECAR = 50_000;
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
    private final Definition definition;
    private final List<Column> columns;
    private final Path folder;
    private final Path log;
    // Stands for the size of the files that are not stored
    private volatile long firstFileSize;

    private TableWriter(TableContent content, Path folder)
    {
        this.content = content;
        this.definition = new Definition(content);
        this.columns = definition.physicalColumns();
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
        int baseFiles = content.files() - content.appendedFiles();
        List<Integer> files = new ArrayList<>(IntStream.range(0, baseFiles).boxed().toList());
        List<JsonNode> tableActions = definition.actions(content.has(Trait.ROW_TRACKING) ? content.files() * content.rows(0).count() : 0);
        int version = 0;
        if (content.has(Trait.CHECKPOINT)) {
            // The commits between the first and the checkpoint are left out, as after log clean-up. The peer refuses to write without the first.
            writeCommit(0, tableActions);
            // Writing the first file tells the size of the others
            add(0, false);
            // Spark partitions its state by a hash of the path, so a checkpoint is not in the order of the data
            Collections.shuffle(files, new Random(content.toString().hashCode()));
            writeCheckpoint(tableActions, files);
            version = CHECKPOINT_INTERVAL;
            writeCommit(version, ImmutableList.of());
        }
        else {
            List<JsonNode> adds = adds(files, true);
            writeCommit(0, Iterables.concat(tableActions, adds));
            if (content.has(Trait.REMOVED_FILES)) {
                writeCommit(++version, IntStream.range(0, baseFiles / 2).mapToObj(index -> remove(adds.get(2 * index))).toList());
            }
        }
        for (JsonNode add : adds(IntStream.range(baseFiles, content.files()).boxed().toList(), true)) {
            writeCommit(++version, ImmutableList.of(add));
        }
    }

    private void writeCheckpoint(List<JsonNode> tableActions, List<Integer> files)
            throws IOException
    {
        ObjectNode hint = object().put("version", CHECKPOINT_INTERVAL).put("size", files.size() + tableActions.size());
        if (content.has(Trait.V2_CHECKPOINT)) {
            List<JsonNode> actions = new ArrayList<>(tableActions);
            actions.addFirst(object().set("checkpointMetadata", object().put("version", CHECKPOINT_INTERVAL)));
            for (List<Integer> part : Lists.partition(files, FILES_PER_SIDECAR)) {
                Path sidecar = Files.createDirectories(log.resolve("_sidecars")).resolve(definition.id("sidecar " + actions.size()) + ".parquet");
                writeParquet(sidecar, ImmutableList.of(), part);
                actions.add(object().set("sidecar", describe(sidecar)));
            }
            hint.set("v2Checkpoint", describe(writeJson("%020d.checkpoint.%s.json".formatted(CHECKPOINT_INTERVAL, definition.id("checkpoint")), actions)));
        }
        else {
            writeParquet(log.resolve("%020d.checkpoint.parquet".formatted(CHECKPOINT_INTERVAL)), tableActions, files);
        }
        Files.writeString(log.resolve("_last_checkpoint"), hint.toString());
    }

    private void writeParquet(Path file, List<JsonNode> tableActions, List<Integer> files)
            throws IOException
    {
        try (ParquetFile checkpoint = new ParquetFile(file, CHECKPOINT_FIELDS)) {
            for (JsonNode action : Iterables.concat(tableActions, Iterables.concat(Lists.transform(Lists.partition(files, FILES_PER_BATCH), batch -> adds(batch, false))))) {
                checkpoint.writeAction(action);
            }
        }
    }

    private void writeCommit(int version, Iterable<JsonNode> actions)
            throws IOException
    {
        ObjectNode commitInfo = object().put("timestamp", TIME + version).put("operation", "WRITE").put("isolationLevel", "Serializable").put("isBlindAppend", true);
        commitInfo.putObject("operationParameters").put("mode", "Append");
        writeJson("%020d.json".formatted(version), Iterables.concat(ImmutableList.of(object().set("commitInfo", commitInfo)), actions));
    }

    private Path writeJson(String name, Iterable<JsonNode> actions)
            throws IOException
    {
        return Files.write(log.resolve(name), Iterables.transform(actions, JsonNode::toString));
    }

    private List<JsonNode> adds(List<Integer> files, boolean dataChange)
    {
        return files.parallelStream().map(file -> {
            try {
                return add(file, dataChange);
            }
            catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }).toList();
    }

    private JsonNode add(int file, boolean dataChange)
            throws IOException
    {
        ObjectNode partitionValues = object();
        String path = "part-%05d-%s-c000.snappy.parquet".formatted(file % 200, definition.id("file " + file));
        if (content.has(Trait.PARTITIONED)) {
            partitionValues.put(Definition.PARTITION_COLUMN, String.valueOf(file));
            path = "%s=%s/%s".formatted(Definition.PARTITION_COLUMN, file, path);
        }
        FileStatistics statistics = new FileStatistics(columns);
        long size = firstFileSize;
        if (content.isStored(file)) {
            size = writeData(file, folder.resolve(path), statistics);
        }
        else {
            content.rows(file).forEach(statistics::add);
        }

        ObjectNode add = object().put("path", path).put("size", size).put("modificationTime", TIME + file).put("dataChange", dataChange);
        add.put("stats", statistics.toJson(!content.has(Trait.DELETED_ROWS))).set("partitionValues", partitionValues);
        if (content.has(Trait.DELETED_ROWS)) {
            int[] positions = new Random(file).ints(0, statistics.rows()).distinct().limit(Math.max(1, statistics.rows() / 100)).toArray();
            add.set("deletionVector", VectorFile.write(folder, definition.id("vector " + file), RoaringBitmap.bitmapOfUnordered(positions)));
        }
        if (content.has(Trait.ROW_TRACKING)) {
            add.put("baseRowId", (long) file * statistics.rows()).put("defaultRowCommitVersion", 0);
        }
        return object().set("add", add);
    }

    private long writeData(int file, Path path, FileStatistics statistics)
            throws IOException
    {
        Files.createDirectories(path.getParent());
        Files.deleteIfExists(path);
        try (ParquetFile parquet = new ParquetFile(path, definition.parquetFields())) {
            for (Iterator<List<Object>> rows = content.rows(file).iterator(); rows.hasNext(); ) {
                List<Object> row = rows.next();
                parquet.writeRow(row);
                statistics.add(row);
            }
        }
        if (file == 0) {
            firstFileSize = Files.size(path);
        }
        return Files.size(path);
    }

    private static JsonNode remove(JsonNode add)
    {
        return object().set("remove", object().put("path", add.at("/add/path").asText()).put("deletionTimestamp", TIME).put("dataChange", true));
    }

    private static JsonNode describe(Path file)
            throws IOException
    {
        return object().put("path", file.getFileName().toString()).put("sizeInBytes", Files.size(file)).put("modificationTime", TIME);
    }
}
