package dev.silt.metadata;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.history.History;
import dev.silt.metadata.index.FileChunk;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.PartitionValues;
import dev.silt.metadata.schema.SchemaJson;
import dev.silt.metadata.schema.TableSchema;
import dev.silt.metadata.skipping.ChunkStatistics;
import dev.silt.metadata.skipping.ColumnBounds;
import dev.silt.metadata.skipping.ColumnSummary;
import dev.silt.metadata.skipping.FileFilter;
import dev.silt.metadata.skipping.TopRows;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.metadata.storage.TableStore;
import io.trino.filesystem.memory.MemoryFileSystem;
import io.trino.spi.TrinoException;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.Type;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.TypeUtils.writeNativeValue;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Damaged commits, schemas, statistics and partition values. What is accepted is compared with a plain reading of the same text.
 */
final class TestLogFuzzing
{
    private static final ObjectMapper PLAIN = JsonMapper.builder().enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS).build();
    private static final TableRoot ROOT = new TableRoot("memory:///t");
    private static final TableStore STORE = new TableStore(new MemoryFileSystem(), ROOT, "example");
    private static final String SECOND_COMMIT = LogFile.prefix(1) + ".json";

    private static final Map<String, String> SAMPLES = ImmutableMap.<String, String>builder()
            .put("boolean", "true")
            .put("byte", "-128")
            .put("integer", "2147483647")
            .put("long", "-17")
            .put("float", "1.5E10")
            .put("double", "-0.25")
            .put("decimal(5,2)", "-123.45")
            .put("decimal(38,10)", "1234567890123456789012345678.9")
            .put("string", "a b%")
            .put("binary", "abc")
            .put("date", "2024-02-29")
            .put("timestamp", "2024-02-29T23:59:59.999999+01:00")
            .put("timestamp_ntz", "1582-10-10 00:00:00.5")
            .buildOrThrow();

    private static final String SCHEMA = """
            {"type":"struct","fields":[
            {"name":"id","type":"long","nullable":false,"metadata":{"comment":"c","delta.columnMapping.id":1,"delta.columnMapping.physicalName":"c1",
                "delta.typeChanges":[{"fromType":"integer","toType":"long"}]}},
            {"name":"p","type":"decimal(10,2)","nullable":true,"metadata":{"delta.columnMapping.id":2,"delta.columnMapping.physicalName":"c2"}},
            {"name":"m","type":{"type":"map","keyType":"string","valueContainsNull":true,"valueType":{"type":"array","containsNull":false,"elementType":
                {"type":"struct","fields":[{"name":"t","type":"timestamp","nullable":true,"metadata":{"delta.columnMapping.id":4,"delta.columnMapping.physicalName":"c4"}}]}}},
                "nullable":true,"metadata":{"delta.columnMapping.id":3,"delta.columnMapping.physicalName":"c3"}},
            {"name":"u","type":{"type":"udt","class":"Point","sqlType":{"type":"array","elementType":"double","containsNull":false}},
                "nullable":true,"metadata":{"delta.columnMapping.id":5,"delta.columnMapping.physicalName":"c5"}}]}""";

    @Test
    void commits()
    {
        String vector = "\"deletionVector\":{\"storageType\":\"u\",\"pathOrInlineDv\":\"ab^-aqEH.-t@S}K{vb[*k^\",\"offset\":4,\"sizeInBytes\":40,\"cardinality\":6}";
        List<String> lines = ImmutableList.of(
                "{\"commitInfo\":{\"timestamp\":1700000000000,\"operation\":\"MERGE\",\"isBlindAppend\":false,\"operationParameters\":{\"a\":\"b\"}}}",
                TestingTable.PROTOCOL,
                TestingTable.line(new Metadata("id", Optional.of("text"), SchemaJson.write(List.of(Field.of("id", "long"))), List.of(), Map.of("k", "v"), "{\"createdTime\":1}")),
                "{\"txn\":{\"appId\":\"app\",\"version\":3,\"lastUpdated\":1}}",
                "{\"domainMetadata\":{\"domain\":\"d\",\"configuration\":\"{}\",\"removed\":false}}",
                "{\"remove\":{\"path\":\"old\",\"deletionTimestamp\":5,\"dataChange\":true,\"extendedFileMetadata\":true,\"partitionValues\":{},\"size\":100}}",
                "{\"add\":{\"path\":\"p=a%20b/new\",\"partitionValues\":{\"p\":\"a b\"},\"size\":9,\"modificationTime\":5,\"dataChange\":true,"
                        + "\"stats\":\"{\\\"numRecords\\\":9}\",\"tags\":{\"k\":\"v\"},\"baseRowId\":1,\"defaultRowCommitVersion\":1," + vector + "}}",
                "{\"add\":{\"path\":\"memory:///elsewhere/far\",\"partitionValues\":{},\"size\":9,\"modificationTime\":5,\"dataChange\":false}}",
                "{\"cdc\":{\"path\":\"_change_data/c\",\"partitionValues\":{},\"size\":3,\"dataChange\":false}}");
        Fuzzer.run(4000, fuzzer -> {
            List<String> damaged = new ArrayList<>(lines);
            int line = fuzzer.below(lines.size() + 2);
            if (line < lines.size()) {
                damaged.set(line, fuzzer.damageJson(lines.get(line)));
            }
            byte[] bytes = String.join("\n", damaged).getBytes(UTF_8);
            return line < lines.size() ? bytes : fuzzer.damage(bytes);
        }, commit -> load(commit, (store, snapshot) -> {
            List<DataFile> files = snapshot.files(store, FileFilter.ALL).flatMap(FileGroup::dataFiles).toList();
            assertThat(files).extracting(file -> file.size() + " " + utf8Slice(ROOT.key(file.path())).toStringUtf8()).containsExactlyInAnyOrderElementsOf(plainFiles(commit));
            for (DataFile file : files) {
                Fuzzer.accepts("", () -> snapshot.definition().hiddenColumns().forEach(column -> column.valueIn(store, file)));
            }
            new History(store, snapshot).read(List.of(1L), entry -> entry.actions(Action.class).toList()).toList();
        }));
    }

    @Test
    void schemas()
    {
        Function<Fuzzer, String> commits = fuzzer -> TestingTable.line(new Protocol(2, 5))
                + TestingTable.line(Metadata.create(fuzzer.damageJson(SCHEMA), List.of("p"), Map.of("delta.columnMapping.mode", fuzzer.pick(List.of("name", "id")))));
        Fuzzer.run(3000, commits, commit -> load(commit.getBytes(UTF_8), (_, snapshot) -> {
            TableSchema schema = snapshot.schema();
            JsonNode fields = plain(snapshot.definition().metadata().schemaString()).path("fields");
            assertThat(schema.fields()).extracting(Field::name).isEqualTo(fields.valueStream().map(field -> field.path("name").textValue()).toList());
            assertThat(schema.fields()).extracting(Field::physicalName).doesNotHaveDuplicates();
            assertThat(SchemaJson.parse(SchemaJson.write(schema.fields()), schema.mapping())).isEqualTo(schema.fields());
            schema.columns().forEach(column -> assertThat(writeNativeValue(column.type(), null).isNull(0)).isTrue());
        }));
    }

    @Test
    void statistics()
    {
        List<Column> columns = SAMPLES.keySet().stream().map(kind -> new Column(Field.of(kind, kind), Column.Role.DATA)).toList();
        Column number = columns.stream().filter(column -> column.name().equals("long")).findFirst().orElseThrow();
        Fuzzer.run(10_000, fuzzer -> {
            String kind = fuzzer.pick(List.copyOf(SAMPLES.keySet()));
            String bound = kind.matches("string|binary|date|time.*") ? '"' + SAMPLES.get(kind) + '"' : SAMPLES.get(kind);
            return fuzzer.damageJson("""
                    {"numRecords":7,"minValues":{"%1$s":%2$s,"s":{"a":"}"},"long":1},"maxValues":{"%1$s":%2$s,"long":7},"nullCount":{"%1$s":1,"long":0},"tightBounds":true}"""
                    .formatted(kind, bound));
        }, text -> {
            AddFile add = TestingTable.addFile("f", text);
            FileGroup file = new FileGroup(FileChunk.of(ROOT, List.of(add)));
            ColumnSummary.of(STORE, file, columns, true);
            ChunkStatistics parsed = ChunkStatistics.of(STORE, file.chunk(), columns);
            for (Column column : columns) {
                TopRows top = new TopRows(column, true, 1);
                if (TopRows.supports(column)) {
                    top.add(file, parsed);
                    top.domain(false);
                }
                FileFilter filter = new FileFilter(TupleDomain.withColumnDomains(Map.of(column, Domain.singleValue(column.type(), partitionValue(column.field(), SAMPLES.get(column.name()))))));
                assertThat(filter.mustMatch(STORE, file).size()).isLessThanOrEqualTo(filter.mayMatch(STORE, file).size());
            }

            // Whatever is known must be what the text says
            JsonNode json = plain(text);
            long records = parsed.counts().physicalRows(0);
            if (!json.isMissingNode()) {
                ColumnBounds bounds = parsed.bounds().get(number);
                assertKnownAs(json.at("/minValues/long"), bounds.low(0));
                assertKnownAs(json.at("/maxValues/long"), bounds.high(0));
                assertKnownAs(json.at("/nullCount/long"), Optional.of(bounds.nullCount(0)).filter(count -> count >= 0));
                assertKnownAs(json.at("/numRecords"), Optional.of(records).filter(count -> count >= 0));
                assertKnownAs(json.at("/numRecords"), add.recordCount().stream().boxed().findFirst());
                assertThat(!parsed.counts().isTight(0) || !json.hasNonNull("tightBounds") || json.get("tightBounds").asText().equals("true")).isTrue();
            }
            return records >= 0;
        });
    }

    @Test
    void partitionValues()
    {
        Fuzzer.run(30_000, fuzzer -> {
            String kind = fuzzer.pick(List.copyOf(SAMPLES.keySet()));
            String json = fuzzer.damageJson("[" + TextNode.valueOf(SAMPLES.get(kind)) + "]");
            return Map.entry(Field.of("c", kind), plain(json).path(0).asText(json));
        }, input -> Fuzzer.accepts("file data.parquet", () -> {
            Field field = input.getKey();
            Type type = field.type();
            Object value = partitionValue(field, input.getValue());
            // It is a value of its type, which reads back from the text that we would write for it
            Object shown = type.getObjectValue(writeNativeValue(type, value), 0);
            assertThat(partitionValue(field, PartitionValues.format(type, value))).isEqualTo(value);
            if (value != null && field.kind().matches("byte|integer|long|decimal.*")) {
                BigDecimal number = new BigDecimal(shown.toString());
                assertThat(new BigDecimal(input.getValue().strip()).setScale(number.scale(), RoundingMode.HALF_UP)).isEqualByComparingTo(number);
            }
        }));
    }

    private static Object partitionValue(Field field, String text)
    {
        return new Column(field, Column.Role.PARTITION).valueIn(STORE, new DataFile("data.parquet", 1, 0, Collections.singletonMap(field.name(), text)));
    }

    private static void assertKnownAs(JsonNode stated, Optional<?> known)
    {
        known.ifPresent(value -> assertThat(stated).hasToString(value.toString()));
    }

    private static boolean load(byte[] commit, BiConsumer<TableStore, Snapshot> check)
    {
        TableStore store = new TableStore(new MemoryFileSystem(), ROOT, "example");
        try {
            store.fileSystem().newOutputFile(LogFile.commitLocation(ROOT, 0))
                    .createExclusive((TestingTable.PROTOCOL + TestingTable.metadata(Field.of("id", "long")) + TestingTable.add("old")).getBytes(UTF_8));
            store.fileSystem().newOutputFile(LogFile.commitLocation(ROOT, 1)).createExclusive(commit);
            return Fuzzer.accepts(SECOND_COMMIT, () -> check.accept(store, TestingTable.newCache().latest(store)));
        }
        catch (TrinoException e) {
            // A well-formed protocol that asks for what we lack
            if (!e.getErrorCode().equals(NOT_SUPPORTED.toErrorCode())) {
                throw e;
            }
            assertThat(e).hasMessageMatching("(?s)Delta table example: (reading needs table features|reader version).*");
            return false;
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Collection<String> plainFiles(byte[] commit)
    {
        Map<String, JsonNode> live = new HashMap<>(Map.of("old", plain("{\"size\":100}")));
        try (MappingIterator<JsonNode> lines = PLAIN.readerFor(JsonNode.class).readValues(commit)) {
            lines.forEachRemaining(line -> line.forEachEntry((kind, action) -> {
                if (kind.equals("add") && !action.isNull()) {
                    live.put(ROOT.key(action.get("path").textValue()), action);
                }
                else if (kind.equals("remove") && !action.isNull()) {
                    live.computeIfPresent(ROOT.key(action.get("path").textValue()), (_, add) -> add.hasNonNull("deletionVector") == action.hasNonNull("deletionVector") ? null : add);
                }
            }));
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return live.entrySet().stream().map(file -> file.getValue().get("size").longValue() + " " + utf8Slice(file.getKey()).toStringUtf8()).toList();
    }

    /**
     * Missing if the text is not JSON.
     */
    private static JsonNode plain(String text)
    {
        try {
            return PLAIN.reader(DeserializationFeature.FAIL_ON_TRAILING_TOKENS).readTree(text);
        }
        catch (IOException _) {
            return MissingNode.getInstance();
        }
    }
}
