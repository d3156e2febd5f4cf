package dev.silt.testing.maintenance;

import com.fasterxml.jackson.databind.JsonNode;
import dev.silt.metadata.action.ActionJson;
import dev.silt.testing.KernelReader;
import dev.silt.testing.LogFixture;
import io.trino.spi.StandardErrorCode;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Set;

import static org.assertj.core.api.Assertions.assertThat;

final class TestConversion
        extends UpkeepTest
{
    @TempDir
    private Path root;

    @Test
    void convertsEveryTypeWithStatistics()
            throws IOException
    {
        String select = """
                SELECT CAST(n AS tinyint) t, n i, n * BIGINT '10000000000' l, IF(n = 2, nan(), n) d, CAST(-n AS decimal(5, 2)) small, CAST(n * 1e20 AS decimal(38, 3)) large,
                    lpad('é', 40, CAST(n AS varchar)) s, X'01' b, n = 1 flag, date_add('day', n, DATE '2020-01-01') day,
                    date_add('day', n, TIMESTAMP '2020-01-01 00:00:00.000001') local, date_add('day', n, TIMESTAMP '2020-01-01 00:00:00.000001 UTC') zoned,
                    CAST(ROW(nullif(n, 1), ARRAY[n]) AS ROW(x integer, "Y" array(integer))) r, MAP(ARRAY['k'], ARRAY[n]) m
                FROM (VALUES %s) v(n)""";
        String first = place("a.parquet", select.formatted("1, 2"));
        String second = place("000000_0", select.formatted("5, 6"));
        put(root.resolve("_SUCCESS"), Duration.ZERO);
        put(root.resolve("_temporary/0/part.parquet"), Duration.ZERO);
        Files.createFile(root.resolve("empty"));
        Set<String> before = files(root);
        String table = convert("");

        assertQuery("TABLE %s", table).matches("TABLE %s UNION ALL TABLE %s".formatted(first, second));
        assertThat(rows("DESCRIBE %s", table)).isEqualTo(rows("DESCRIBE %s", first));
        assertThat(KernelReader.rows(root)).isEqualTo(KernelReader.rows(execute("TABLE " + table)));
        assertThat(history(table)).containsExactly("CONVERT");
        JsonNode converted = statistics(new LogFixture(root).actions(0, "add").getLast());
        JsonNode written = statistics(log(first).actions(0, "add").getFirst());
        for (String statistic : List.of("numRecords", "minValues", "maxValues")) {
            assertThat(converted.get(statistic)).isEqualTo(written.get(statistic));
        }
        assertThat(converted.at("/nullCount/r/x").asLong()).isEqualTo(1);
        assertThat(dataFilesRead(root, "SELECT s FROM %s WHERE i = 6", table)).isEmpty();
        assertThat(rows("SELECT i FROM %s WHERE is_nan(d) OR d > 5", table)).containsExactlyInAnyOrder("[2]", "[6]");

        execute("DROP TABLE %s", table);
        assertThat(files(root)).containsAll(before);
    }

    @Test
    void takesPartitionsFromFolders()
            throws IOException
    {
        place("Year=2020/day=2020-01-02/zip=007/_city=a%2Fb c/part.parquet", "SELECT 1 id");
        place("year=-5/day=__HIVE_DEFAULT_PARTITION__/zip=12/_city=100% %C3%A9+/part.parquet", "SELECT 2 id");
        String table = convert("");
        assertThat(rows("SELECT DISTINCT typeof(year), typeof(day), typeof(zip) FROM %s", table)).containsExactly("[integer, date, varchar]");
        assertThat(contents(table)).containsExactly("[1, 2020, 2020-01-02, 007, a/b c]", "[2, -5, null, 12, 100% é+]");

        execute("DELETE FROM %s WHERE zip = '12'", table);
        assertThat(run(table, "vacuum(retention => '0s')")).containsEntry("deleted_files", 1L);
        assertThat(contents(table)).hasSize(1);
    }

    @Test
    void takesGivenPartitionTypes()
            throws IOException
    {
        place("month=01/at=2020-01-02 03%3A04%3A05/id=7/part.parquet", "SELECT BIGINT '7' id, 'x' name");
        assertRefused(", MAP(ARRAY['month'], ARRAY['date'])", "'01' of column month is not a valid date");
        assertRefused(", MAP(ARRAY['moth'], ARRAY['date'])", "no partition column moth");
        assertRefused(", MAP(ARRAY['month'], ARRAY['dat'])", "no valid type for column month");
        assertRefused(", MAP(ARRAY['month'], ARRAY['array(date)'])", "cannot partition");
        assertQuery("TABLE %s", convert(", partition_types => MAP(ARRAY['MONTH', 'at'], ARRAY['tinyint', 'timestamp'])"))
                .matches("VALUES ('x', TINYINT '1', TIMESTAMP '2020-01-02 03:04:05.000000', BIGINT '7')");
    }

    @Test
    void keepsNamesThatNeedColumnMapping()
            throws IOException
    {
        write("the part=1/a.parquet", "optional int32 First;", 1);
        write("the part=2/b.parquet", "required int32 first;", 2);
        String table = convert("");
        assertThat(contents(table)).containsExactly("[1, 1]", "[2, 2]");
        assertThat(dataFilesRead(root, "SELECT * FROM %s WHERE first = 2", table)).hasSize(1);
        assertThat(KernelReader.rows(root)).isEqualTo(KernelReader.rows(execute("TABLE " + table)));
    }

    @Test
    void mismatchesNameBothFilesAndChangeNothing()
            throws IOException
    {
        place("a.parquet", "SELECT 1 id, CAST(ROW(1) AS ROW(x integer)) r");
        place("b.parquet", "SELECT CAST(ROW(1) AS ROW(x integer)) r, 1 id");
        place("c.parquet", "SELECT 1 id, CAST(ROW('1') AS ROW(x varchar)) r");
        assertRefused("", "files a.parquet and c.parquet differ: column r.x is integer in the first and varchar in the second");
        place("c.parquet", "SELECT 1 id");
        assertRefused("", "files a.parquet and c.parquet differ: only the first has the column r");
        Files.delete(root.resolve("c.parquet"));
        place("p=1/c.parquet", "SELECT 1 id, CAST(ROW(1) AS ROW(x integer)) r");
        assertRefused("", "files a.parquet and p=1/c.parquet have different partition columns");
        Files.delete(root.resolve("p=1/c.parquet"));
        assertThat(contents(convert(""))).containsExactly("[1, [1]]", "[1, [1]]");
    }

    @Test
    void refusesWhatItCannotReadFaithfully()
            throws IOException
    {
        assertRefused("", "it holds no Parquet file");
        for (String type : List.of("INTEGER(32,false)", "TIME(MILLIS,true)")) {
            write("a.parquet", "optional int32 x (%s);".formatted(type), 1);
            assertRefused("", "column x of file a.parquet has the Parquet type " + type);
        }
        write("a.parquet", "optional int32 x;", 1);
        for (String path : List.of("_delta_log/00000000000000000000.json", "inner/_delta_log/0.json",
                "metadata/v1.metadata.json", "_spark_metadata/0", "delta_0000001_0000001/bucket_0", "notes.txt")) {
            Path file = put(root.resolve(path), Duration.ZERO);
            assertRefused("", path.startsWith("_delta_log") ? "there is already a table" : path);
            Files.delete(file);
        }
    }

    @Test
    void refusesAPartOfAnotherTableAndATakenName()
    {
        String other = create("WITH (partitioned_by = ARRAY['p']) AS SELECT 1 id, 1 p");
        assertFails("CALL system.convert_table('test', 'a', 'file://%s/p=1')", folder(other)).hasMessageContaining("inside the table");
        assertFails("CALL system.convert_table('test', '%s', 'file://%s')", other, root).hasErrorCode(StandardErrorCode.TABLE_ALREADY_EXISTS);
    }

    @Test
    void refusesAPartOfATableOfAnotherFormat()
            throws IOException
    {
        write("data/a.parquet", "optional int32 x;", 1);
        put(root.resolve("metadata/notes.json"), Duration.ZERO);
        for (String path : List.of("metadata/v1.metadata.json", ".hoodie/hoodie.properties", "_spark_metadata/0")) {
            Path file = put(root.resolve(path), Duration.ZERO);
            assertFails("CALL system.convert_table('test', 'a', 'file://%s/data')", root).hasMessageContaining("inside the table at file://" + root);
            Files.delete(file);
        }
        String table = newName();
        execute("CALL system.convert_table('test', '%s', 'file://%s/data')", table, root);
        assertThat(contents(table)).containsExactly("[1]");
    }

    @Test
    void changesNoValueOfAPartitionColumn()
            throws IOException
    {
        write("p=1.25/id=7/a.parquet", "optional int32 id; optional int32 x;", 1);
        assertRefused("", "stores the partition column id too");
        assertRefused(", MAP(ARRAY['p'], ARRAY['decimal(3, 1)'])", "1.25 of column p does not fit decimal(3,1)");
    }

    @Test
    void refusesALinkedFolder()
            throws IOException
    {
        write("p=1/q=1/a.parquet", "optional int32 x;", 1);
        Files.createSymbolicLink(Files.createDirectories(root.resolve("p=2")).resolve("q=1"), root.resolve("p=1/q=1"));
        assertRefused("", "its folder p=2/q=1/ is a link");
    }

    @Test
    void leavesBoundsThatFootersCannotGiveToAnalyze()
            throws IOException
    {
        place("a.parquet", "SELECT 1e0 x");
        String table = convert("");
        execute("ANALYZE %s", table);
        LogFixture log = new LogFixture(root);
        assertThat(statistics(log.actions(log.latestVersion(), "add").getFirst()).at("/maxValues/x").asDouble()).isEqualTo(1);
    }

    private String convert(String more)
    {
        String table = newName();
        String arguments = more.contains("=>") ? "schema_name => 'test', table_name => '%s', table_location => '%s/'" : "'test', '%s', 'file://%s'";
        execute("CALL system.convert_table(" + arguments + "%s)", table, root, more);
        return table;
    }

    private void assertRefused(String more, String reason)
    {
        Set<String> before = files(root);
        String table = newName();
        assertFails("CALL system.convert_table('test', '%s', 'file://%s'%s)", table, root, more).hasMessageContaining(reason);
        assertThat(files(root)).isEqualTo(before);
        assertThat(rows("SHOW TABLES LIKE '%s'", table)).isEmpty();
    }

    // Returns the table that the file is a copy from
    private String place(String path, String select)
            throws IOException
    {
        String table = create("AS %s", select);
        Files.createDirectories(root.resolve(path).getParent());
        Files.copy(firstFile(table, ".parquet"), root.resolve(path), StandardCopyOption.REPLACE_EXISTING);
        return table;
    }

    private void write(String path, String field, int value)
            throws IOException
    {
        MessageType schema = MessageTypeParser.parseMessageType("message m { %s }".formatted(field));
        Files.createDirectories(root.resolve(path).getParent());
        Files.deleteIfExists(root.resolve(path));
        try (ParquetWriter<Group> writer = ExampleParquetWriter.builder(new LocalOutputFile(root.resolve(path))).withType(schema).build()) {
            writer.write(new SimpleGroup(schema).append(schema.getFieldName(0), value));
        }
    }

    private static JsonNode statistics(JsonNode add)
    {
        return ActionJson.parse("stats", add.get("stats").textValue());
    }
}
