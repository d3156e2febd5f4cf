package dev.silt.testing.read;

import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.SchemaJson;
import dev.silt.testing.KernelReader;
import dev.silt.testing.LogFixture;
import dev.silt.testing.SqlTest;
import io.airlift.slice.Slice;
import io.trino.spi.variant.Variant;
import io.trino.testing.QueryRunner;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_BAD_DATA;
import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_DAY;
import static java.util.Collections.nCopies;
import static java.util.function.Function.identity;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Data files that parquet-java wrote, in the forms that other engines leave.
 */
final class TestForeignFiles
        extends SqlTest
{
    @TempDir
    private Path folder;

    @Test
    void vectorsFollowPhysicalPositionsPastSkippedPagesAndRowGroups()
    {
        String file = write("required int64 id; optional binary name (STRING);", 10_000, (row, id) -> row.append("id", (long) id).append("name", "n" + id),
                writer -> writer.withPageRowCountLimit(100).withRowGroupRowCountLimit(2500));
        String table = table(List.of(Field.of("id", "long"), Field.of("name", "string")), Map.of(), file);

        assertThat(processedRows("SELECT name FROM %s WHERE id IN (150, 2950, 7777)", table)).isEqualTo(300);
        execute("DELETE FROM %s WHERE id IN (150, 2950, 7777)", table);
        execute(sessionWith("max_split_size", "20kB"), "UPDATE %s SET name = 'changed' WHERE id BETWEEN 2949 AND 2951 OR id = 9999", table);

        assertQuery("SELECT * FROM %s WHERE id IN (149, 150, 2950, 2951, 7777, 7778)", table).matches("VALUES (BIGINT '149', 'n149'), (2951, 'changed'), (7778, 'n7778')");
        assertThat(KernelReader.rows(folder)).hasSize(9997).doesNotContain("[150, 'n150']", "[7777, 'n7777']", "[9999, 'n9999']")
                .isEqualTo(KernelReader.rows(execute(sessionWith("max_split_size", "20kB"), "TABLE " + table)));
        assertThat(execute(sessionWith("max_split_size", "20kB"), "SELECT sum(id) FROM " + table).getStatementStats().orElseThrow().getTotalSplits())
                .isGreaterThan(execute("SELECT sum(id) FROM " + table).getStatementStats().orElseThrow().getTotalSplits());
    }

    @ParameterizedTest
    @CsvSource({"LZ4_RAW, PARQUET_1_0", "LZ4_RAW, PARQUET_2_0", "GZIP, PARQUET_2_0"})
    void codecsAndPageVersions(CompressionCodecName codec, ParquetProperties.WriterVersion version)
    {
        String file = write("required int64 id; optional binary name (STRING); optional int32 nothing (UNKNOWN);", 1000, (row, id) -> row.append("id", (long) id).append("name", "n" + id % 7),
                writer -> writer.withCompressionCodec(codec).withWriterVersion(version).withPageRowCountLimit(100).withRowGroupRowCountLimit(600));
        String table = table(List.of(Field.of("id", "long"), Field.of("name", "string"), Field.arrayOf("nothing", Field.of("", "string"))), Map.of(), file);
        assertThat(rows("SELECT sum(id), count(DISTINCT name), count(nothing) FROM " + table)).containsExactly("[499500, 7, 0]");
        assertThat(rows("SELECT * FROM %s WHERE id = 703 AND name = 'n3'", table)).containsExactly("[703, n3, null]");
    }

    @Test
    void bloomFiltersSkipRowGroups()
    {
        String file = write("required int64 id;", 2000, (row, id) -> row.append("id", id * 2L), writer -> writer.withDictionaryEncoding(false).withBloomFilterEnabled("id", true));
        String table = table(List.of(Field.of("id", "long")), Map.of(), file);
        assertThat(processedRows("SELECT * FROM %s WHERE id = 1001", table)).isZero();
        assertThat(processedRows("SELECT * FROM %s WHERE id = 1002", table)).isEqualTo(2000);
    }

    @ParameterizedTest
    @CsvSource({"3.5.0, other, 1000-01-06", "3.5.0, legacy, 1000-01-01", "2.4.8, other, 1000-01-01"})
    void oldCalendarsAndTimestampEncodings(String sparkVersion, String marker, String expected)
    {
        int day = (int) LocalDate.of(1000, 1, 6).toEpochDay();
        Map<String, String> footer = Map.of("org.apache.spark.version", sparkVersion, "org.apache.spark." + marker + "DateTime", "", "org.apache.spark." + marker + "INT96", "");
        String file = write("optional int32 d (DATE); optional int96 a; optional int64 b (TIMESTAMP(MICROS,true)); optional int64 c (TIMESTAMP(MILLIS,false));", 1,
                (row, _) -> row.append("d", day).append("a", new NanoTime(day + 2_440_588, 1000)).append("b", day * MICROSECONDS_PER_DAY + 1).append("c", 1500L),
                writer -> writer.withExtraMetaData(footer));
        String table = table(List.of(Field.of("d", "date"), Field.of("a", "timestamp"), Field.of("b", "timestamp"), Field.of("c", "timestamp")), Map.of(), file);
        assertThat(rows("SELECT * FROM %s WHERE d = DATE '%2$s' AND b < TIMESTAMP '%2$s 01:00 UTC' AND c = TIMESTAMP '1970-01-01 00:00:01.5 UTC'", table, expected))
                .containsExactly("[%1$s, %1$sT00:00:00.000001Z[UTC], %1$sT00:00:00.000001Z[UTC], 1970-01-01T00:00:01.500Z[UTC]]".formatted(expected));
    }

    @Test
    void widenedMissingAndVoidFieldsAtAnyDepth()
    {
        String file = write("""
                optional int32 a; optional int32 b; optional float c; optional int32 d (DATE); optional int32 e (DECIMAL(5,1));
                optional group s { optional int32 dropped; }
                optional group m (MAP) { repeated group key_value { required int32 key; optional group value (LIST) { repeated int32 array; } } }""", 2, (row, index) -> {
                    if (index == 0) {
                        row.append("a", 1).append("b", 2).append("c", 0.5f).append("d", 1).append("e", 15).addGroup("s");
                        row.addGroup("m").addGroup("key_value").append("key", 3).addGroup("value").append("array", 4).append("array", 5);
                    }
                }, writer -> writer.withBloomFilterEnabled(true));
        String table = table(List.of(
                Field.of("A", "long"), Field.of("b", "decimal(30,2)"), Field.of("c", "double"), Field.of("d", "timestamp_ntz"), Field.of("e", "decimal(20,3)"),
                Field.of("s", Field.STRUCT, Field.of("added", "string"), Field.of("v", Field.VOID)),
                Field.mapOf("m", Field.of("", "double"), Field.arrayOf("", Field.of("", "decimal(12,1)"))),
                Field.of("added", "long"), Field.of("v", Field.VOID)), Map.of(), file);
        String first = "[1, 2.00, 0.5, 1970-01-02T00:00, 1.500, [null, null], {3.0=[4.0, 5.0]}, null, null]";
        assertThat(rows("TABLE " + table)).containsExactly(first, nCopies(9, null).toString());
        assertThat(rows("SELECT * FROM %s WHERE a = 1 AND b = 2 AND c = 0.5 AND d > DATE '1970-01-01' AND e = 1.5 AND s.added IS NULL AND added IS NULL", table)).containsExactly(first);
    }

    @ParameterizedTest
    @ValueSource(strings = {"name", "id"})
    void mappedColumnsSurviveSwapsAndDrops(String mode)
    {
        // By id, the file's names do not matter; by name, its ids do not
        String file = write(
                mode.equals("id")
                        ? "optional int32 p2 = 1; optional int32 p1 = 2; optional group z = 3 { optional int32 x = 4; optional int32 y = 5; }"
                        : "optional int32 p1 = 2; optional int32 p2 = 1; optional group p3 = 9 { optional int32 p4 = 5; optional int32 p5 = 4; }",
                1,
                (row, _) -> {
                    row.add(0, 1);
                    row.add(1, 2);
                    Group nested = row.addGroup(2);
                    nested.add(0, 4);
                    nested.add(1, 5);
                },
                identity());
        Field nested = mapped(Field.of("s", Field.STRUCT, mapped(Field.of("p4", "integer"), 5), mapped(Field.of("again", "integer"), 6)), 3);
        String table = table(List.of(mapped(Field.of("p1", "integer"), 2), mapped(Field.of("p2", "integer"), 1), nested), Map.of("delta.columnMapping.mode", mode), file);
        assertThat(rows("SELECT *, s.p4 FROM %s WHERE p1 = 2 AND s.p4 = 5", table)).containsExactly("[2, 1, [5, null], 5]");
    }

    @Test
    void shreddedVariants()
    {
        Variant rest = Variant.ofObject(Map.of(utf8Slice("rest"), Variant.ofString("r")));
        String file = write("""
                optional group v {
                    required binary metadata; optional binary value;
                    optional group typed_value {
                        required group a { optional binary value; optional int64 typed_value; }
                        required group A { optional group typed_value (LIST) { repeated group list { required group element { optional binary value; optional binary typed_value (STRING); } } } }
                    }
                }""", 4, (row, index) -> {
                    if (index == 3) {
                        return;
                    }
                    Group variant = row.addGroup("v").append("metadata", binary(rest.metadata().toSlice()));
                    if (index == 2) {
                        variant.append("value", binary(Variant.ofInt(7).data()));
                        return;
                    }
                    Group typed = variant.addGroup("typed_value");
                    Group lower = typed.addGroup("a");
                    Group upper = typed.addGroup("A");
                    if (index == 0) {
                        variant.append("value", binary(rest.data()));
                        lower.append("typed_value", 1L);
                        Group list = upper.addGroup("typed_value");
                        list.addGroup("list").addGroup("element").append("typed_value", "x");
                        list.addGroup("list").addGroup("element").append("value", binary(Variant.ofBoolean(true).data()));
                    }
                }, identity());
        assertThat(rows("SELECT CAST(v AS json) FROM " + table(List.of(Field.of("v", "variant")), Map.of(), file)))
                .containsExactly("[{\"A\":[\"x\",true],\"a\":1,\"rest\":\"r\"}]", "[{}]", "[7]", "[null]");
    }

    @Test
    void absolutePathsReachAnotherTablesFilesAndVectors()
    {
        String source = create("AS SELECT * FROM UNNEST(sequence(1, 4)) t(id)");
        execute("DELETE FROM %s WHERE id = 2", source);
        ObjectNode add = new LogFixture(folder(source)).actions(1, "add").getFirst();
        String vector = Arrays.stream(folder(source).toFile().list()).filter(name -> name.endsWith(".bin")).findFirst().orElseThrow();
        add.put("path", folder(source).resolve(add.get("path").asText()).toUri().toString())
                .withObjectProperty("deletionVector").put("storageType", "p").put("pathOrInlineDv", folder(source).resolve(vector).toUri().toString());
        String clone = table(List.of(Field.of("id", "long")), Map.of(), LogFixture.line("add", add));

        execute("DELETE FROM %s WHERE id = 3", clone);
        assertThat(rows("TABLE " + clone)).containsExactly("[1]", "[4]");
        assertThat(rows("TABLE " + source)).containsExactly("[1]", "[3]", "[4]");
    }

    @Test
    void aBadDataFileIsNamed()
            throws IOException
    {
        String table = table(List.of(Field.of("id", "long")), Map.of(), write("required binary id (STRING);", 1, (row, _) -> row.append("id", "x"), identity()));
        Path file = folder.resolve("a b.parquet");
        assertFails("TABLE " + table).hasErrorCode(DELTA_LAKE_BAD_DATA).hasMessageContainingAll(table, file.toString(), "stores id as string");
        Files.write(file, new byte[(int) Files.size(file)]);
        assertFails("TABLE " + table).hasErrorCode(DELTA_LAKE_BAD_DATA).hasMessageContainingAll(table, file + " is corrupt");
        Files.write(file, new byte[3]);
        assertFails("TABLE " + table).hasMessageContainingAll(table, file.toString());
        Files.delete(file);
        assertFails("TABLE " + table).hasErrorCode(DELTA_LAKE_BAD_DATA).hasMessageContainingAll(table, file + " is missing; if a vacuum");
    }

    private long processedRows(String query, String table)
    {
        QueryRunner.MaterializedResultWithPlan result = silt.runner().executeWithPlan(silt.runner().getDefaultSession(), query.formatted(table));
        return silt.runner().getCoordinator().getQueryManager().getFullQueryInfo(result.queryId()).getQueryStats().getPhysicalInputPositions();
    }

    private static Binary binary(Slice bytes)
    {
        return Binary.fromConstantByteArray(bytes.getBytes());
    }

    private static Field mapped(Field field, int id)
    {
        return field.withMetadata(ColumnMapping.ID_KEY, Optional.of(IntNode.valueOf(id))).withMetadata(ColumnMapping.PHYSICAL_NAME_KEY, Optional.of(TextNode.valueOf("p" + id)));
    }

    /**
     * Returns the file's add action, which has no statistics.
     */
    private String write(String fields, int rows, ObjIntConsumer<Group> filler, Function<ExampleParquetWriter.Builder, ExampleParquetWriter.Builder> options)
    {
        MessageType schema = MessageTypeParser.parseMessageType("message m {" + fields + "}");
        Path file = folder.resolve("a b.parquet");
        try (ParquetWriter<Group> writer = options.apply(ExampleParquetWriter.builder(new LocalOutputFile(file)).withType(schema)).build()) {
            for (int i = 0; i < rows; i++) {
                Group row = new SimpleGroup(schema);
                filler.accept(row, i);
                writer.write(row);
            }
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return ActionJson.toLine(new AddFile(new DataFile("a%20b.parquet", file.toFile().length(), 0, Map.of()), Optional.empty())).toString();
    }

    private String table(List<Field> columns, Map<String, String> properties, String add)
    {
        Set<String> features = ImmutableSet.of("deletionVectors", "columnMapping", "timestampNtz", "typeWidening-preview", "variantType-preview", "variantShredding-preview", "vacuumProtocolCheck");
        Metadata metadata = Metadata.create(SchemaJson.write(columns), List.of(), ImmutableMap.<String, String>builder().putAll(properties).put("delta.enableDeletionVectors", "true").buildOrThrow());
        new LogFixture(folder).commit(ActionJson.toLine(new Protocol(3, 7, features, features)).toString(), ActionJson.toLine(metadata).toString(), add);
        return register(folder);
    }
}
