package dev.silt.metadata.checkpoint;

import dev.silt.metadata.TestingTable;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.action.Sidecar;
import dev.silt.metadata.index.AddField;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.SchemaJson;
import dev.silt.metadata.skipping.FileFilter;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.snapshot.SnapshotCache;
import io.trino.spi.TrinoException;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

import static com.google.common.collect.Iterables.getOnlyElement;
import static dev.silt.metadata.TestingTable.PROTOCOL;
import static dev.silt.metadata.TestingTable.add;
import static dev.silt.metadata.TestingTable.newCache;
import static dev.silt.metadata.log.LogFile.prefix;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.DateType.DATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Each form that a log may take, and each way that it may be damaged.
 */
final class TestLogLayouts
{
    private static final String METADATA = TestingTable.metadata(Field.of("id", "long"));
    private static final List<Field> COLUMNS = List.of(AddField.ROW, CheckpointSchema.PROTOCOL, CheckpointSchema.METADATA, CheckpointSchema.SIDECAR);
    private static final String UUID_NAME = prefix(5) + ".checkpoint.80a083e8-7026-4e79-81be-64bd76c43a11";

    private TestingTable table;

    @BeforeEach
    void setUp(@TempDir Path folder)
    {
        table = new TestingTable(folder);
    }

    @Test
    void checkpointInPartsCountsOnlyWhenComplete()
    {
        table.writeParquet(prefix(5) + ".checkpoint.0000000001.0000000002.parquet", COLUMNS, add("a"), PROTOCOL)
                .writeParquet(prefix(5) + ".checkpoint.0000000002.0000000002.parquet", COLUMNS, METADATA, add("b"))
                .commit(6, add("c"))
                .writeParquet(prefix(6) + ".checkpoint.0000000001.0000000002.parquet", COLUMNS, PROTOCOL, METADATA, add("a"))
                .write(prefix(6) + ".checkpoint.parquet", "")
                .write("_last_checkpoint", "{\"version\":6,\"parts\":2}");
        assertThat(table.paths()).containsExactly("a", "b", "c");
    }

    @ParameterizedTest
    @CsvSource({"json, true", "json, false", "parquet, true", "parquet, false"})
    void v2Checkpoint(String format, boolean sidecars)
    {
        List<String> lines = new ArrayList<>(List.of("{\"checkpointMetadata\":{\"version\":5}}", PROTOCOL, METADATA));
        List<String> names = IntStream.range(10, 50).mapToObj(i -> "f" + i).toList();
        for (String name : names) {
            if (sidecars) {
                Path sidecar = table.writeParquet("_sidecars/" + name + " x.parquet", List.of(AddField.ROW), add(name)).file("_sidecars/" + name + " x.parquet");
                lines.add(TestingTable.line(new Sidecar(name + "%20x.parquet", sidecar.toFile().length(), 0)));
            }
            else {
                lines.add(add(name));
            }
        }
        if (format.equals("json")) {
            table.write(UUID_NAME + ".json", String.join("\n", lines));
        }
        else {
            table.writeParquet(UUID_NAME + ".parquet", COLUMNS, lines.toArray(String[]::new));
        }
        assertThat(table.paths()).isEqualTo(names);

        if (sidecars) {
            assertThat(table.file("_sidecars/f45 x.parquet").toFile().delete()).isTrue();
            assertThatThrownBy(table::paths).hasMessageContainingAll("example", "f45 x.parquet is missing");
        }
    }

    @Test
    void typedColumnsAloneStillSkipFilesWhateverTheirTypes()
    {
        Field bounds = Field.of("minValues", Field.STRUCT, Field.of("Id", "integer"));
        Field add = Field.of("add", Field.STRUCT, Field.of("path", "string"), Field.of("size", "long"),
                Field.of("partitionValues_parsed", Field.STRUCT, Field.of("day", "date")),
                Field.of("stats_parsed", Field.STRUCT, Field.of("numRecords", "long"), bounds, bounds.renamed("maxValues")));
        String file = """
                {"add":{"path":"f%1$s","size":1,"partitionValues_parsed":{"day":%1$s},"stats_parsed":{"numRecords":3,"minValues":{"Id":%1$s0},"maxValues":{"Id":%1$s9}}}}""";
        String metadata = TestingTable.line(Metadata.create(SchemaJson.write(List.of(Field.of("Id", "long"), Field.of("day", "date"))), List.of("day"), Map.of()));
        table.writeParquet(prefix(5) + ".checkpoint.parquet", List.of(add, CheckpointSchema.PROTOCOL, CheckpointSchema.METADATA), PROTOCOL, metadata, file.formatted(1), file.formatted(2));

        Snapshot snapshot = newCache().latest(table.store());
        BiFunction<String, Domain, List<AddFile>> matching = (column, domain) -> snapshot
                .files(table.store(), new FileFilter(TupleDomain.withColumnDomains(Map.of(snapshot.schema().column(column).orElseThrow(), domain))))
                .flatMap(FileGroup::addFiles).toList();
        assertThat(getOnlyElement(matching.apply("id", Domain.singleValue(BIGINT, 25L))).stats()).contains("{\"numRecords\":3,\"minValues\":{\"Id\":20},\"maxValues\":{\"Id\":29}}");
        assertThat(getOnlyElement(matching.apply("day", Domain.singleValue(DATE, 1L))).file().partitionValues()).isEqualTo(Map.of("day", "1970-01-02"));
    }

    @Test
    void compactionFileStandsInForItsCommits()
    {
        table.create().commit(1, add("gone")).commit(2, "unread").commit(3, add("c")).write(prefix(1) + "." + prefix(2) + ".compacted.json", add("b"));
        assertThat(table.paths()).containsExactly("b", "c");
        assertThat(table.paths(newCache().at(table.store(), 1))).containsExactly("gone");
    }

    @Test
    void checksumGivesProtocolAndMetadataWithoutReplay()
    {
        String checksum = PROTOCOL.replaceFirst("}$", ",") + METADATA.replace("{\"metaData\"", "\"metadata\"");
        table.commit(0, "unread").write(prefix(0) + ".crc", checksum);
        assertThat(newCache().latest(table.store()).schema().fields()).containsExactly(Field.of("id", "long"));

        table.commit(0, PROTOCOL, TestingTable.metadata(Field.of("other", "long")), add("a"));
        assertThat(table.file(prefix(0) + ".crc").toFile().setLastModified(1000)).isTrue();
        assertThat(table.paths()).containsExactly("a");
        assertThatThrownBy(table.write(prefix(0) + ".crc", checksum)::paths).hasMessageContaining(".crc disagrees with the log");
        for (String useless : List.of("{", "{\"numFiles\":1}", "[]")) {
            assertThat(table.write(prefix(0) + ".crc", useless).paths()).containsExactly("a");
        }
    }

    @Test
    void theLogOutranksTheFileCountOfAChecksum()
    {
        String checksum = PROTOCOL.replaceFirst("}$", ",\"numFiles\":2,\"tableSizeBytes\":200,") + METADATA.replace("{\"metaData\"", "\"metadata\"");
        table.commit(0, PROTOCOL, METADATA, add("a")).write(prefix(0) + ".crc", checksum);
        assertThat(table.paths(newCache().latest(table.store()))).containsExactly("a");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{", "null", "{\"version\":2}", "{\"version\":99}", "{\"version\":-1}", "{\"version\":\"x\"}"})
    void lastCheckpointIsOnlyAHint(String hint)
    {
        table.writeParquet(prefix(5) + ".checkpoint.parquet", COLUMNS, PROTOCOL, METADATA, add("a")).commit(6, add("b"));
        assertThat(table.paths()).containsExactly("a", "b");
        assertThat(table.write("_last_checkpoint", hint).paths()).containsExactly("a", "b");
    }

    @Test
    void aVersionThatIsGoneOrToComeSaysWhichExist()
    {
        table.commit(4, add("a")).writeParquet(prefix(5) + ".checkpoint.parquet", COLUMNS, PROTOCOL, METADATA).commit(6, add("b")).write("_last_checkpoint", "{\"version\":5}");
        for (long version : new long[] {-1, 4, 7}) {
            assertThatThrownBy(() -> newCache().at(table.store(), version)).hasMessage("Delta table example: version %s does not exist; its versions are 5 to 6", version);
        }
    }

    @Test
    void aGapIsAnErrorForAWarmCacheToo()
    {
        SnapshotCache cache = newCache();
        cache.latest(table.create().store());
        table.commit(2, add("b"));
        assertThatThrownBy(() -> cache.latest(table.store())).hasMessageContainingAll("example", prefix(1) + ".json is missing");
        assertThatThrownBy(table::paths).hasMessageContaining(prefix(1) + ".json is missing");
    }

    @Test
    void lineEndsBlankLinesAndUnknownActionsDoNotMatter()
    {
        table.create().write(prefix(1) + ".json", "\uFEFF\r\n" + add("a") + "\r\n\r\n{\"future\":[1]}\r\n{\"commitInfo\":7,\"remove\":null}\n  " + add("b"));
        assertThat(table.paths()).containsExactly("a", "b");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{\"add\":{\"path\":\"a\",\"si", "[]", "null", "{\"add\":{\"size\":1}}", "{\"add\":{\"path\":\"a\",\"size\":-1}}",
            "{\"add\":{\"path\":\"%zz\",\"size\":1}}", "\0\0\0\0"})
    void aCorruptCommitIsNamed(String content)
    {
        table.create().write(prefix(1) + ".json", content);
        assertThatThrownBy(table::paths).isInstanceOf(TrinoException.class).hasMessageContainingAll("example", prefix(1) + ".json is corrupt");
    }

    @Test
    void aCorruptCheckpointIsNamed()
    {
        table.create().write(prefix(0) + ".checkpoint.parquet", "PAR1 and then no footer");
        assertThatThrownBy(table::paths).hasMessageContainingAll("example", ".checkpoint.parquet is corrupt");
    }

    @Test
    void unknownFeaturesAreRefusedByName()
    {
        table.create().commit(1, PROTOCOL.replace("\"writerFeatures\":[", "\"writerFeatures\":[\"forWriters\","));
        assertThatThrownBy(() -> newCache().latest(table.store()).definition().checkWritable(table.store())).hasMessageContainingAll("example", "forWriters");
        table.commit(2, PROTOCOL.replace("deletionVectors", "forReaders"));
        assertThatThrownBy(table::paths).hasMessageContainingAll("example", "forReaders");
    }
}
