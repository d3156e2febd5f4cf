package dev.silt.testing.read;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.Streams;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.SchemaJson;
import dev.silt.testing.LogFixture;
import dev.silt.testing.SqlTest;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

final class TestPushdown
        extends SqlTest
{
    private static String table;

    /**
     * Six files of ten rows: ids 0 to 59 in order, and two files in each partition.
     */
    @BeforeEach
    void createOnce()
    {
        if (table == null) {
            table = createFiles();
        }
    }

    @Test
    void aggregatesComeFromTheLog()
    {
        assertFilesRead(0, "SELECT count(*), count(note), min(id), max(id), max(part), min(price) FROM %s", "[60, 30, 0, 59, 2, 0.00]");
        assertFilesRead(0, "SELECT part, count(*), max(id) FROM %s WHERE part > 0 GROUP BY 1 ORDER BY 1", "[1, 20, 39]", "[2, 20, 59]");
        assertFilesRead(0, "SELECT DISTINCT part FROM %s ORDER BY 1", "[0]", "[1]", "[2]");
        assertFilesRead(0, "SELECT count(*), min(nested.id) FROM %s WHERE id >= 20", "[40, 20]");
        assertFilesRead(0, "SELECT count(*), max(id) FROM %s WHERE id > 100", "[0, null]");
        assertFilesRead(0, "SELECT sum(part) FROM %s", "[60]");
        assertFilesRead(4, "SELECT count(*) FROM %s WHERE id >= 25", "[35]");
        assertFilesRead(6, "SELECT max(note) FROM %s", "[n58]");
        assertThat((String) scalar("EXPLAIN SELECT count(*) FROM " + table)).contains("aggregated from the log");
    }

    @Test
    void vectorsAreSubtractedAndWideBoundsAreNotAnswers()
    {
        String changed = createFiles();
        execute("DELETE FROM %s WHERE id IN (25, 59)", changed);
        assertThat(dataFilesRead(folder(changed), "SELECT count(*), min(id) FROM " + changed)).isEmpty();
        assertThat(rows("SELECT count(*), min(id) FROM " + changed)).containsExactly("[58, 0]");
        assertThat(scalar("SELECT max(id) FROM " + changed)).isEqualTo(58L);
        assertThat(scalar("SELECT count(note) FROM " + changed)).isEqualTo(30L);
        assertThat((String) scalar("EXPLAIN ANALYZE SELECT sum(id) FROM %s WHERE part > 0 AND id > 35", changed))
                .contains("version 7", "files = 6, skippedByPartition = 2, skippedByStatistics = 1", "rowsRemovedByVectors = 1");

        // What Trino's own connector leaves after ANALYZE: a live count, and no word of wide bounds
        LogFixture log = new LogFixture(folder(changed));
        log.commit(log.actions(7, "add").stream().map(add -> LogFixture.line("add", add.put("stats", "{\"numRecords\":9}"))).toArray(String[]::new));
        assertThat(scalar("SELECT count(*) FROM " + changed)).isEqualTo(58L);
    }

    @Test
    void limitsChooseFiles()
    {
        assertFilesRead(2, "SELECT count(id + 1) FROM (SELECT id FROM %s LIMIT 11)", "[11]");
        assertFilesRead(1, "SELECT id FROM %s ORDER BY id DESC LIMIT 2", "[59]", "[58]");
        assertFilesRead(2, "SELECT id FROM %s WHERE part > 0 ORDER BY time, id OFFSET 10 LIMIT 1", "[30]");
        assertFilesRead(6, "SELECT note FROM %s ORDER BY note NULLS FIRST LIMIT 1", "[null]");
    }

    @Test
    void skipsByNestedFieldsPrefixesDatesAndHiddenColumns()
    {
        assertFilesRead(1, "SELECT id FROM %s WHERE nested.id = 42", "[42]");
        assertFilesRead(1, "SELECT sum(id) FROM %s WHERE note LIKE 'n3%%'", "[170]");
        assertFilesRead(1, "SELECT id FROM %s WHERE CAST(time AS date) = DATE '2024-01-15'", "[14]");
        assertFilesRead(1, "SELECT id FROM %s WHERE date_trunc('day', time) = TIMESTAMP '2024-01-15 00:00:00 UTC'", "[14]");
        assertFilesRead(1, "SELECT id FROM %s WHERE CAST(wall AS date) = DATE '2024-01-15'", "[14]");
        assertFilesRead(3, "SELECT sum(id) FROM %s WHERE date_trunc('month', wall) = DATE '2024-02-01' AND year(time) = 2024", "[1305]");
        assertFilesRead(1, "SELECT sum(id) FROM %s WHERE \"$path\" = '" + scalar("SELECT \"$path\" FROM %s WHERE id = 0", table) + "'", "[45]");
        for (String farOff : List.of("year(time) < 1000000", "year(time) < 99999999999", "date(time) < DATE '5881580-07-11'")) {
            assertThat(scalar("SELECT count(*) FROM %s WHERE %s", table, farOff)).isEqualTo(60L);
        }
        assertThat(rows("SELECT DISTINCT \"$file_size\" > 0, \"$file_modified_time\" > now() - INTERVAL '1' HOUR FROM " + table)).containsExactly("[true, true]");
    }

    @Test
    void skipsByTheSourceOfAGeneratedPartitionColumn(@TempDir Path folder)
    {
        String source = create("WITH (partitioned_by = ARRAY['day']) AS SELECT CAST(day + INTERVAL '3' HOUR AS timestamp(6)) time, CAST(day AS date) day FROM UNNEST(%s) t(day)",
                "sequence(TIMESTAMP '2024-01-01 00:00:00', TIMESTAMP '2024-01-05 00:00:00', INTERVAL '1' DAY)");
        LogFixture log = new LogFixture(folder(source));
        Field day = Field.of("day", "date").withMetadata("delta.generationExpression", Optional.of(TextNode.valueOf("CAST(time AS DATE)")));
        new LogFixture(folder).commit(Streams.concat(
                Stream.of(LogFixture.line("protocol", log.actions(0, "protocol").getFirst())),
                Stream.of(LogFixture.line("metaData", log.actions(0, "metaData").getFirst().put("schemaString", SchemaJson.write(List.of(Field.of("time", "timestamp_ntz"), day))))),
                log.actions(0, "add").stream().map(add -> LogFixture.line("add", add.put("path", folder(source) + "/" + add.get("path").asText()).putNull("stats")))).toArray(String[]::new));

        String query = "SELECT day FROM %s WHERE time BETWEEN TIMESTAMP '2024-01-02 01:00:00' AND TIMESTAMP '2024-01-03 01:00:00'".formatted(register(folder));
        assertThat(rows(query)).containsExactly("[2024-01-02]");
        assertThat(dataFilesRead(folder(source), query)).hasSize(2);
    }

    @Test
    void theOptimizerGetsRowsRangesAndNulls()
    {
        assertThat(rows("SHOW STATS FOR (SELECT id, note, part FROM %s WHERE part > 0)", table)).containsExactly(
                "[id, null, 40.0, 0.0, null, 20, 59]",
                "[note, 60.0, 20.0, 0.5, null, null, null]",
                "[part, null, 2.0, 0.0, null, 1, 2]",
                "[null, null, null, null, 40.0, null, null]");
    }

    private String createFiles()
    {
        String name = create("""
                (id bigint, part bigint, note varchar, price decimal(9, 2), time timestamp(6) with time zone, wall timestamp(6), nested row(id bigint))
                WITH (partitioned_by = ARRAY['part'])""");
        for (int file = 0; file < 6; file++) {
            execute("""
                    INSERT INTO %s SELECT n, n / 20, IF(n %% 2 = 0, format('n%%02d', n)), n,
                        date_add('day', n, TIMESTAMP '2024-01-01 12:00:00 UTC'), date_add('day', n, TIMESTAMP '2024-01-01 12:00:00'), ROW(n)
                    FROM UNNEST(sequence(%s, %s)) t(n)""", name, file * 10, file * 10 + 9);
        }
        return name;
    }

    private void assertFilesRead(int files, String query, String... expected)
    {
        assertThat(rows(query, table)).containsExactly(expected);
        assertThat(dataFilesRead(folder(table), query, table)).as(query).hasSize(files);
    }
}
