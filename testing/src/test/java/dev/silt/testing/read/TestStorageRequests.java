package dev.silt.testing.read;

import dev.silt.metadata.snapshot.SnapshotCache;
import dev.silt.testing.LogFixture;
import dev.silt.testing.SqlTest;
import io.trino.Session;
import io.trino.spi.security.Identity;
import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.stream.IntStream;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Exactly which requests a statement makes.
 */
final class TestStorageRequests
        extends SqlTest
{
    @Test
    void warmQueryReadsNoCheckpointAndThenOnlyNewCommits()
    {
        String table = create("WITH (checkpoint_interval = 2) AS SELECT 0 id");
        insertAsRival(table, 1, 3);
        String query = "SELECT * FROM %s WHERE id = -1".formatted(register(folder(table)));
        silt.instance("delta", SnapshotCache.class).invalidateAll();

        assertThat(requests(folder(table), () -> execute(query)))
                .contains("READ _delta_log/_last_checkpoint", "LIST _delta_log/" + version(2), "READ _delta_log/" + version(2) + ".checkpoint.parquet", "READ _delta_log/" + version(3) + ".json")
                .noneMatch(request -> request.matches(".*[012]\\.json"));
        assertThat(requests(folder(table), () -> execute(query))).containsExactly("LIST _delta_log/" + version(3));

        // Version 4 comes with a checkpoint, which a cached snapshot has no use for
        insertAsRival(table, 4, 4);
        assertThat(new LogFixture(folder(table)).fileNames()).contains(version(4) + ".checkpoint.parquet");
        assertThat(requests(folder(table), () -> execute(query))).containsExactly("LIST _delta_log/" + version(3), "READ _delta_log/" + version(4) + ".json");
        assertThat(requests(folder(table), () -> execute(query))).containsExactly("LIST _delta_log/" + version(4));
    }

    @Test
    void selfJoinListsOnce()
    {
        String table = create("AS SELECT 0 id");
        execute("TABLE " + table);
        assertThat(requests(folder(table), () -> execute("SELECT * FROM %1$s a, %1$s b WHERE a.id = b.id", table))).filteredOn(request -> request.contains("_delta_log")).hasSize(1);
    }

    @Test
    void mergeOpensOnlyTheFilesThatHoldItsKeys()
    {
        String table = create("(id bigint, name varchar, amount bigint)");
        for (int file = 0; file < 50; file++) {
            execute("INSERT INTO %s SELECT n, format('key-%%05d', n), 0 FROM UNNEST(sequence(%s, %s)) t(n)", table, file * 100, file * 100 + 99);
        }
        String source = create("AS SELECT n id, format('key-%05d', n) name FROM UNNEST(ARRAY[BIGINT '-5', 1710, 1720, 1799, 9000]) t(n)");
        String merge = "MERGE INTO %s t USING %s s ON t.%3$s = s.%3$s WHEN MATCHED THEN UPDATE SET amount = amount + 1";

        // The keys span all files, so only their exact values can prune
        List<String> sourceRequests = requests(folder(source), () -> assertThat(requests(folder(table), () -> execute(merge, table, source, "id")))
                .filteredOn(request -> request.matches("READ part-.*")).hasSize(1));
        assertThat(sourceRequests).filteredOn(request -> request.matches("READ part-.*")).hasSize(1);
        assertQuery("SELECT id FROM %s WHERE amount = 1", table).matches("VALUES BIGINT '1710', 1720, 1799");

        assertThat(dataFilesRead(folder(table), merge, table, "(SELECT format('key-%05d', nationkey + 300) name FROM tpch.tiny.nation)", "name")).hasSize(1);
        assertThat(dataFilesRead(folder(table), "DELETE FROM %s WHERE id IN (SELECT nationkey + 4000 FROM tpch.tiny.nation)", table)).hasSize(1);
        assertThat(dataFilesRead(folder(table), "SELECT * FROM %s WHERE id IN (5, 2050, 4999)", table)).hasSize(3);
        assertThat(dataFilesRead(folder(table), "SELECT * FROM %s WHERE id BETWEEN 2150 AND 2250", table)).hasSize(2);
        assertThat(dataFilesRead(folder(table), "SELECT * FROM %s WHERE name LIKE 'key-031%%'", table)).hasSize(1);
    }

    @Test
    void secondScanFetchesNoFooterAndNoVector()
    {
        String table = create("AS SELECT orderkey, comment FROM tpch.tiny.orders");
        execute("DELETE FROM %s WHERE orderkey %% 2 = 0", table);
        Session session = sessionWith("parquet_small_file_threshold", "0B");
        Runnable scan = () -> assertThat(execute(session, "SELECT sum(orderkey %% 2), count(comment) FROM %s", table).getMaterializedRows().getFirst().getFields()).containsExactly(7500L, 7500L);

        assertThat(requests(folder(table), scan)).filteredOn(request -> !request.contains("_delta_log")).hasSize(3);
        assertThat(requests(folder(table), scan)).filteredOn(request -> !request.contains("_delta_log")).singleElement().asString().startsWith("READ part-");

        // Storage may refuse another user the footer
        Session other = Session.builder(session).setIdentity(Identity.ofUser("other")).build();
        assertThat(requests(folder(table), () -> execute(other, "SELECT max(comment) FROM %s", table))).filteredOn(request -> !request.contains("_delta_log")).hasSize(3);
    }

    @Test
    void manyRangesFindNegativeZero()
    {
        String table = create("WITH (parquet_bloom_filter_columns = ARRAY['d']) AS SELECT * FROM (VALUES -0e0, -5.5e0, 100.5e0) t(d)");
        String values = IntStream.rangeClosed(0, 40).mapToObj(value -> value + "e0").collect(joining(", "));

        assertQuery("SELECT count(d) FROM %s WHERE d IN (%s) OR d > 1e9", table, values).matches("VALUES BIGINT '1'");
    }

    @Test
    void keysOutsideAFileLoseNoneInside()
    {
        String table = create("(id bigint, amount bigint)");
        execute(sessionWith("parquet_writer_row_group_max_row_count", "1000"), "INSERT INTO %s SELECT n, 0 FROM UNNEST(sequence(0, 9999)) t(n)", table);
        // Most keys are outside the file, and the rest at its two ends
        String source = create("AS SELECT n id FROM UNNEST(sequence(-9000, 90, 3) || sequence(9900, 19000, 3)) t(n)");

        execute("MERGE INTO %s t USING %s s ON t.id = s.id WHEN MATCHED THEN UPDATE SET amount = 1", table, source);
        assertQuery("SELECT count(*), min(id), max(id) FROM %s WHERE amount = 1", table).matches("VALUES (BIGINT '65', BIGINT '0', BIGINT '9999')");
    }

    @Test
    void joinPrunesPartitions()
    {
        String table = create("WITH (partitioned_by = ARRAY['regionkey']) AS TABLE tpch.tiny.nation");
        Session session = Session.builder(sessionWith("dynamic_filtering_wait_timeout", "1m")).setSystemProperty("join_reordering_strategy", "NONE").build();
        assertThat(requests(folder(table), () -> execute(session, "SELECT n.name FROM %s n JOIN tpch.tiny.region r USING (regionkey) WHERE r.name = 'ASIA'", table)))
                .filteredOn(request -> request.endsWith(".parquet"))
                .singleElement().asString().startsWith("READ regionkey=2/");
    }

    @Test
    void insertReadsNoFileList()
    {
        String table = create("WITH (checkpoint_interval = 4) AS SELECT 0 id");
        insertAsRival(table, 1, 4);
        silt.instance("delta", SnapshotCache.class).invalidateAll();
        execute("DESCRIBE " + table);
        execute("INSERT INTO %s VALUES 5", table);
        assertThat(silt.instance("delta", SnapshotCache.class).retainedBytes()).isPositive();
        assertThat(requests(folder(table), () -> execute("SELECT * FROM %s WHERE id = -1", table))).contains("READ _delta_log/" + version(4) + ".checkpoint.parquet");
    }

    private void insertAsRival(String table, int first, int last)
    {
        for (int id = first; id <= last; id++) {
            execute("INSERT INTO rival.test.%s VALUES %s", table, id);
            silt.awaitCheckpoints();
        }
    }

    private static String version(int version)
    {
        return "%020d".formatted(version);
    }
}
