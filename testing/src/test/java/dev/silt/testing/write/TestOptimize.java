package dev.silt.testing.write;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.schema.Field;
import dev.silt.testing.LogFixture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

import static com.google.common.collect.Iterables.getOnlyElement;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Compaction and purging.
 */
final class TestOptimize
        extends OptimizeTest
{
    @Test
    void testCompactsOnceAndReportsIt()
    {
        String table = create("(id integer, name varchar) WITH (change_data_feed_enabled = true)");
        IntStream.range(0, 3).forEach(id -> execute("INSERT INTO %s VALUES (%s, 'x')", table, id));
        long bytes = (long) scalar("SELECT sum(\"$file_size\") FROM " + table);

        Map<String, Long> result = optimize(table, "");

        long size = getOnlyElement(committed(table, "add")).get("size").asLong();
        assertThat(result).containsExactly(
                Map.entry("rewritten_data_files_count", 3L),
                Map.entry("rewritten_bytes", bytes),
                Map.entry("added_data_files_count", 1L),
                Map.entry("added_bytes", size),
                Map.entry("removed_deletion_vectors_count", 0L),
                Map.entry("purged_rows_count", 0L));
        assertThat(Iterables.concat(committed(table, "add"), committed(table, "remove"))).hasSize(4).noneMatch(action -> action.get("dataChange").asBoolean());
        assertThat(statistics(table).at("/maxValues/id").asInt()).isEqualTo(2);
        assertThat(rows("SELECT operation, is_blind_append, operation_metrics['numRemovedFiles'] FROM \"%s$history\" WHERE version = 4", table)).containsExactly("[OPTIMIZE, false, 3]");
        assertThat(rows("SELECT * FROM TABLE(system.table_changes('test', '%s', 3))", table)).isEmpty();
        assertThat(rows("SELECT id FROM " + table)).containsExactly("[0]", "[1]", "[2]");
        assertKernelAgrees(table);
        assertHealthy(table, "");
    }

    @Test
    void testEmptyTableIsHealthy()
    {
        String table = create("(id integer, n integer)");
        assertHealthy(table, "");
        assertHealthy(table, "(zorder_by => ARRAY['id'], rewrite_all => true)");
    }

    @Test
    void testThresholdAndTargetSize()
    {
        String table = create("AS SELECT orderkey, comment FROM tpch.tiny.orders");
        IntStream.range(0, 6).forEach(id -> execute("INSERT INTO %s VALUES (%s, 'x')", table, id));
        long small = (long) scalar("SELECT min(\"$file_size\") FROM " + table);
        assertHealthy(table, "(file_size_threshold => '%sB')".formatted(small));

        assertThat(optimize(sessionWith("target_max_file_size", 3 * small + "B"), table, "(file_size_threshold => '10kB')")).containsEntry(REWRITTEN, 6L).containsEntry(ADDED, 2L);
        assertThat(optimize(table, "('10kB')")).containsEntry(REWRITTEN, 2L).containsEntry(ADDED, 1L);
        assertThat(optimize(table, "")).containsEntry(REWRITTEN, 2L).containsEntry(ADDED, 1L);
        assertThat(optimize(sessionWith("target_max_file_size", "40kB"), table, "(rewrite_all => true)").get(ADDED)).isGreaterThan(1);
        assertThat(scalar("SELECT count(DISTINCT (orderkey, comment)) FROM " + table)).isEqualTo(15_006L);
    }

    @Test
    void testLargeTasksTakeTurns()
    {
        int partitions = Math.min(Runtime.getRuntime().availableProcessors(), 4) + 1;
        String table = newName();
        execute(sessionWith("compression_codec", "NONE"),
                "CREATE TABLE %s WITH (partitioned_by = ARRAY['p']) AS SELECT id %% %s p, rpad(CAST(id AS varchar), 100000, 'x') text FROM UNNEST(sequence(1, %s)) t(id)",
                table, partitions, partitions * 90);
        assertThat(optimize(table, "(rewrite_all => true)")).containsEntry(ADDED, (long) partitions);
        assertThat(scalar("SELECT count(DISTINCT substr(text, 1, 4)) FROM " + table)).isEqualTo(partitions * 90L);
    }

    @Test
    void testWhere()
    {
        String table = create("(id integer, day date, region varchar) WITH (partitioned_by = ARRAY['day', 'region'])");
        for (int id = 0; id < 4; id++) {
            execute("INSERT INTO %s VALUES (%2$s, DATE '2024-01-01', 'a b/%%'), (%2$s, DATE '2024-01-02', NULL), (%2$s, DATE '2025-01-01', 'c')", table, id);
        }
        assertHealthy(table, "WHERE region = 'none'");
        assertHealthy(table, "WHERE \"$file_modified_time\" > current_timestamp + INTERVAL '1' DAY");
        assertThat(optimize(table, "WHERE region IS NULL AND year(day) = 2024")).containsEntry(REWRITTEN, 4L).containsEntry(ADDED, 1L);
        assertThat(Iterables.concat(committed(table, "add"), committed(table, "remove"))).allMatch(action -> action.at("/partitionValues/region").isNull());
        String paths = (String) scalar("SELECT listagg('''' || \"$path\" || '''', ', ') WITHIN GROUP (ORDER BY id) FROM %s WHERE region = 'c' AND id < 2", table);
        assertThat(optimize(table, "WHERE \"$path\" IN (%s)".formatted(paths))).containsEntry(REWRITTEN, 2L);
        Object size = scalar("SELECT max(\"$file_size\") FROM %s WHERE region LIKE 'a%%'", table);
        assertThat(optimize(table, "(zorder_by => ARRAY['id']) WHERE \"$file_size\" = %s AND region = 'a b/%%'".formatted(size))).containsEntry(REWRITTEN, 4L).containsEntry(ADDED, 1L);
        assertThat(optimize(table, "WHERE date(\"$file_modified_time\") <= current_date + INTERVAL '2' DAY")).containsEntry(REWRITTEN, 3L);
        assertThat(fileCount(table)).isEqualTo(3);
        assertKernelAgrees(table);
        assertRefusedWithoutWriting(table, "ALTER TABLE %s EXECUTE optimize WHERE id = 1", "whole files");
    }

    @Test
    void testPurgesByShareOfDeletedRows()
    {
        String table = create("WITH (partitioned_by = ARRAY['p']) AS SELECT id, id %% 3 p FROM UNNEST(sequence(0, %s)) t(id)", 299);
        execute("DELETE FROM %s WHERE (p = 0 AND id < 3) OR (p = 1 AND id < 30)", table);
        assertHealthy(table, "(deleted_fraction => 0.1)");
        assertThat(optimize(table, "(file_size_threshold => '1B')")).containsEntry(REWRITTEN, 1L).containsEntry("purged_rows_count", 10L);
        assertThat(optimize(table, "(deleted_fraction => 0)")).containsEntry("removed_deletion_vectors_count", 1L).containsEntry("purged_rows_count", 1L);
        assertThat(getOnlyElement(committed(table, "add")).has("deletionVector")).isFalse();
        assertThat(scalar("SELECT count(id + 0) FROM " + table)).isEqualTo(289L);
        assertHealthy(table, "(deleted_fraction => 0)");
    }

    @Test
    void testRemoveNamesTheDeletionVector()
    {
        String table = create("AS SELECT * FROM (VALUES 1, 2, 3) t(id)");
        execute("DELETE FROM %s WHERE id = 2", table);
        JsonNode vector = getOnlyElement(committed(table, "add")).get("deletionVector");
        // The property governs only new vectors
        execute("ALTER TABLE %s SET PROPERTIES deletion_vectors_enabled = false", table);
        optimize(table, "");
        assertThat(getOnlyElement(committed(table, "remove")).get("deletionVector")).isNotNull().isEqualTo(vector);
        assertRows(table, "1, 3");
    }

    @Test
    void testKeepsThePartitionSpellingThatOtherReadersDependOn()
            throws IOException
    {
        String source = create("AS SELECT 1 id");
        Path data = file(source, getOnlyElement(committed(source, "add")));
        String table = foreign(List.of(Field.of("id", "integer"), Field.of("at", "timestamp"), Field.of("x", "double")), List.of("at", "x"), Map.of(), new Protocol(1, 2));
        for (List<String> values : List.of(List.of("2024-01-01 00:00:00", "1.0"), List.of("2024-01-01 00:00:00", "1"), List.of("2024-01-01T00:00:00Z", "1.0"))) {
            Path copy = Files.copy(data, data.resolveSibling(newName() + ".parquet"));
            DataFile file = new DataFile(copy.toUri().toString(), copy.toFile().length(), 0, Map.of("at", values.getFirst(), "x", values.getLast()));
            log(table).commit(LogFixture.line("add", new AddFile(file, Optional.empty()).toJson()));
        }
        assertThat(optimize(table, "")).containsEntry(REWRITTEN, 2L);
        JsonNode add = getOnlyElement(committed(table, "add"));
        assertThat(add.at("/partitionValues/at").asText()).isEqualTo("2024-01-01 00:00:00");
        assertThat(file(table, add)).startsWith(folder(table));
        assertThat(scalar("SELECT sum(id) FROM " + table)).isEqualTo(3L);
    }

    @ParameterizedTest
    @ValueSource(strings = {
            "column_mapping_mode = 'NAME', extra_properties_list = ARRAY['delta.enableRowTracking=true', 'delta.enableInCommitTimestamps=true', 'delta.checkpointPolicy=v2']",
            "column_mapping_mode = 'ID', partitioned_by = ARRAY['p'], deletion_vectors_enabled = false, extra_properties_list = ARRAY['delta.enableRowTracking=true']",
            "clustered_by = ARRAY['r.t', 'id'], change_data_feed_enabled = true, extra_properties_list = ARRAY['delta.enableRowTracking=true']"})
    void testKeepsRowsAndTheirIds(String properties)
    {
        String table = create("""
                (id integer NOT NULL, p varchar, serial bigint WITH (identity = 'ALWAYS'), twice bigint WITH (generated_as = 'id * 2L'), narrow smallint, gone integer,
                r row(t timestamp(6) with time zone, d decimal(30, 2)), m map(varchar, array(real)), v variant, local timestamp(6), b varbinary)
                WITH (check_constraints = ARRAY['positive: id > 0'], %s)""", properties);
        for (int first : List.of(1, 301)) {
            execute("""
                    INSERT INTO %s (id, p, narrow, gone, r, m, v, local, b)
                    SELECT id, IF(id %% 2 = 0, 'even'), id, id, IF(id %% 7 > 0, ROW(from_unixtime(id * 1000), id / 4.0)), MAP(ARRAY['k'], ARRAY[ARRAY[REAL '1.5', NULL]]),
                        CAST(id AS variant), TIMESTAMP '1500-01-01 00:00:00.000001', to_utf8(rpad(CAST(id AS varchar), 10000, 'b'))
                    FROM UNNEST(sequence(%s, %s)) t(id)""", table, first, first + 299);
        }
        execute("UPDATE %s SET narrow = -1 WHERE id %% 50 = 0", table);
        execute("DELETE FROM %s WHERE id %% 9 = 0", table);
        execute("ALTER TABLE %s ALTER COLUMN narrow SET DATA TYPE bigint", table);
        execute("ALTER TABLE %s DROP COLUMN gone", table);
        execute("ALTER TABLE %s RENAME COLUMN b TO bytes", table);
        execute("ALTER TABLE %s ADD COLUMN later integer", table);
        execute("ALTER TABLE %s ALTER COLUMN later SET DEFAULT 7", table);
        execute("ALTER TABLE %s SET PROPERTIES extra_properties_list = ARRAY['delta.appendOnly=true']", table);
        String query = "SELECT id, p, serial, twice, narrow, r, m, CAST(v AS json), local, crc32(bytes), later, \"$row_id\", \"$row_commit_version\" FROM %s ORDER BY id";
        List<String> before = rows(query, table);

        assertThat(optimize(table, "").get(ADDED)).isBetween(1L, 2L);
        assertThat(rows(query, table)).isEqualTo(before);
        assertThat(commitInfo(table).at("/tags/delta.rowTracking.preserved").asText()).isEqualTo("true");

        // Every type goes through the engine and through the sorter's files
        String order = properties.contains("clustered_by") ? "(rewrite_all => true)" : "(zorder_by => ARRAY['R.d', 'local'])";
        List<String> requests = requests(folder(table), () -> assertThat(optimize(smallMemory("8kB"), table, order).get(ADDED)).isGreaterThan(2));
        assertThat(requests).anyMatch(request -> request.startsWith("DELETE part-"));
        assertThat(rows(query, table)).isEqualTo(before).hasSize(534);
    }

    @Test
    void testIcebergCompatibleTable()
    {
        String table = create("(id integer, p integer) WITH (partitioned_by = ARRAY['p'], deletion_vectors_enabled = false, column_mapping_mode = 'NAME', %s)",
                properties("delta.enableIcebergCompatV2=true"));
        IntStream.range(0, 2).forEach(id -> execute("INSERT INTO %s VALUES (%s, 5)", table, id));
        for (String form : List.of("", "(zorder_by => ARRAY['id'])")) {
            optimize(table, form);
            assertThat(storedColumns(file(table, getOnlyElement(committed(table, "add"))))).hasSize(2);
            assertRows(table, "(0, 5), (1, 5)");
        }
    }

    @Test
    void testVoidColumns()
    {
        String table = foreign(List.of(Field.of("id", "integer"), Field.of("nothing", Field.VOID), Field.of("r", Field.STRUCT, Field.of("v", Field.VOID), Field.of("n", "integer"))),
                List.of(), Map.of(), new Protocol(1, 2));
        IntStream.range(0, 2).forEach(id -> execute("INSERT INTO %s VALUES (%s, NULL, ROW(NULL, 5))", table, id));
        for (String form : List.of("", "(zorder_by => ARRAY['r.n'])")) {
            assertThat(optimize(table, form)).containsEntry(ADDED, 1L);
            assertThat(rows("TABLE " + table)).containsExactly("[0, null, [null, 5]]", "[1, null, [null, 5]]");
        }
    }

    @Test
    void testRefusesBadArguments()
    {
        String table = create("(id integer, p integer, flag boolean, a array(integer), late integer) WITH (partitioned_by = ARRAY['p'], %s)", properties("delta.dataSkippingNumIndexedCols=3"));
        execute("INSERT INTO %s (id, p) VALUES (1, 1)", table);
        Map.of("deleted_fraction => 5", "from 0 to 1",
                        "deleted_fraction => nan()", "from 0 to 1",
                        "zorder_by => ARRAY['nope']", "no such column",
                        "zorder_by => ARRAY['p']", "partition column",
                        "zorder_by => ARRAY['flag']", "use numbers",
                        "zorder_by => ARRAY['a.element']", "not inside an array",
                        "zorder_by => ARRAY['late']", "no statistics",
                        "zorder_by => ARRAY['id', ' ID ']", "each once",
                        "zorder_by => ARRAY['id, late']", "must name one column",
                        "zorder_by => ARRAY['id', NULL]", "NULL")
                .forEach((arguments, reason) -> assertRefusedWithoutWriting(table, "ALTER TABLE %s EXECUTE optimize(" + arguments + ")", reason));
        assertRefusedWithoutWriting(create("(id integer) WITH (clustered_by = ARRAY['id'])"), "ALTER TABLE %s EXECUTE optimize(zorder_by => ARRAY['id'])", "takes no zorder_by");
    }

    @Test
    void testExplainChangesNothing()
    {
        String table = create("AS SELECT 1 id");
        assertThat(requests(folder(table), () -> execute("EXPLAIN ALTER TABLE %s EXECUTE optimize(zorder_by => ARRAY['id'])", table))).allMatch(request -> request.contains("_delta_log"));
        assertThat(log(table).latestVersion()).isZero();
    }

    @Test
    void testUnreadableFileChangesNothing()
            throws IOException
    {
        String table = create("AS SELECT 1 id");
        execute("INSERT INTO %s VALUES 2", table);
        Path lost = file(table, getOnlyElement(committed(table, "add")));
        Files.delete(lost);
        assertFails("ALTER TABLE %s EXECUTE optimize", table).hasMessageContainingAll(table, lost.getFileName().toString(), "is missing");
        assertThat(log(table).latestVersion()).isEqualTo(1);
        assertThat(storedFiles(table)).hasSize(1);
    }

    @Test
    void testLostCommitLeavesNoFiles()
    {
        String table = create("AS SELECT 1 id");
        execute("INSERT INTO %s VALUES 2", table);
        Set<Path> before = storedFiles(table);
        assertLoses(table, "ALTER TABLE %s EXECUTE optimize", "", "ALTER TABLE %s ADD COLUMN n integer");
        assertThat(storedFiles(table)).isEqualTo(before);
    }
}
