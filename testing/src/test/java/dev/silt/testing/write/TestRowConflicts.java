package dev.silt.testing.write;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import dev.silt.metadata.action.ActionJson;
import dev.silt.testing.LogFixture;
import dev.silt.testing.TestingSilt;
import org.junit.jupiter.api.Test;

import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;

import static dev.silt.testing.TestingSilt.isCommit;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.contentOf;

/**
 * Races on one file, in a fixed order.
 */
final class TestRowConflicts
        extends WriteTest
{
    private static final String ROWS = "AS VALUES (1, 0), (2, 0), (3, 0), (4, 0), (10, 0)";

    @Test
    void changesToDifferentRowsOfOneFileAllCommit()
    {
        String table = create("(id, n) " + ROWS);
        race(table, "UPDATE %s SET n = 1 WHERE id IN (1, 10)", "UPDATE %s SET n = 2 WHERE id = 2", "DELETE FROM %s WHERE id = 3", UPSERT.formatted("2, 5"));
        assertRows(table, "(1, 1), (2, 3), (4, 0), (5, 0), (10, 1)");
        assertThat(commitInfo(table).get("readVersion").asLong()).isZero();
        assertThat(committed(table, "remove")).singleElement().satisfies(remove -> assertThat(remove.at("/deletionVector/cardinality").asLong()).isEqualTo(2));
        // The vector that the statement first wrote is gone
        assertThat(folder(table).toFile().list()).filteredOn(name -> name.startsWith("deletion_vector")).hasSize(3);
    }

    @Test
    void upsertsOfInterleavedKeysBothCommitInAPartitionedTable()
    {
        String table = create("(id, n, part) WITH (partitioned_by = ARRAY['part']) AS VALUES (1, 0, 'a b'), (2, 0, 'a b'), (3, 0, NULL), (4, 0, NULL), (9, 0, NULL)");
        race(table, UPSERT.formatted("1, 3, 5, 7"), UPSERT.formatted("2, 4, 6, 8"));
        assertQuery("SELECT id, n FROM " + table).matches("VALUES (1, 1), (2, 1), (3, 1), (4, 1), (5, 0), (6, 0), (7, 0), (8, 0), (9, 0)");
        assertKernelAgrees(table);
        // Between them they emptied one file
        assertThat(committed(table, "add")).filteredOn(add -> add.has("deletionVector")).hasSize(1);
    }

    @Test
    void conditionsThatOnlyTheEngineCanEvaluateTellRowsApart()
    {
        String table = create("(id, n) " + ROWS);
        race(table, "UPDATE %s SET n = 1 WHERE id %% 2 = 1", "UPDATE %s SET n = 2 WHERE id %% 2 = 0 AND id < 4", "DELETE FROM %s WHERE CAST(id AS varchar) LIKE '1_'");
        assertRows(table, "(1, 1), (2, 2), (3, 1), (4, 0)");
        assertLoses(table, "UPDATE %s SET n = 5 WHERE id %% 2 = 1", "should have read", "UPDATE %s SET id = 7 WHERE id = 4");
    }

    @Test
    void changesToOneRowNeverBothCommit()
    {
        List<String> statements = List.of("DELETE FROM %s WHERE id = 1", "UPDATE %s SET n = 1 WHERE id = 1", UPSERT.formatted("1"), "DELETE FROM %s");
        for (List<String> pair : Lists.cartesianProduct(statements, statements)) {
            String table = create("(id, n) " + ROWS);
            assertLoses(table, pair.get(0), "version 1 ", pair.get(1));
            assertThat(log(table).latestVersion()).isEqualTo(1);
            execute(pair.get(0), table);
        }
    }

    @Test
    void theErrorNamesTheVersionThatChangedTheRow()
    {
        String table = create("(id, n) " + ROWS);
        assertLoses(table, "DELETE FROM %s WHERE id = 2", "version 2 changed the file", "DELETE FROM %s WHERE id = 1", "DELETE FROM %s WHERE id = 2", "DELETE FROM %s WHERE id = 3");
    }

    @Test
    void aRowThatMovesIntoTheFilterConflicts()
    {
        String table = create("(id, n) " + ROWS);
        assertLoses(table, "DELETE FROM %s WHERE id = 1 OR id = 6", "version 1 added the file", "UPDATE %s SET id = 6 WHERE id = 2");
    }

    @Test
    void writeSkewConflicts()
    {
        String table = create("(id, n) " + ROWS);
        String leave = "DELETE FROM %%1$s WHERE id = %s AND EXISTS (SELECT * FROM %%1$s WHERE id = %s)";
        assertLoses(table, leave.formatted(1, 2), "rows that this statement read", leave.formatted(2, 1));
        // Key 3 matched no clause, and would now be inserted
        assertLoses(table, "MERGE INTO %s t USING (VALUES 3, 4) s(id) ON t.id = s.id WHEN MATCHED AND s.id = 4 THEN UPDATE SET n = 1 WHEN NOT MATCHED THEN INSERT VALUES (s.id, 9)",
                "rows that this statement read", "DELETE FROM %s WHERE id = 3");
    }

    @Test
    void aDeleteIgnoresTheLossOfRowsThatItLeavesAlone()
    {
        String table = create("(id, n) " + ROWS);
        race(table, "DELETE FROM %s WHERE id + rand() < 2", "DELETE FROM %s WHERE id = 3");
        assertRows(table, "(2, 0), (4, 0), (10, 0)");
    }

    @Test
    void rowsThatComeBackConflict()
    {
        String table = create("(id, n) " + ROWS);
        execute("DELETE FROM %s WHERE id = 1", table);
        Runnable restore = () -> log(table).commit(
                LogFixture.line("remove", log(table).actions(1, "add").getFirst()),
                LogFixture.line("add", log(table).actions(0, "add").getFirst()));
        assertThatThrownBy(() -> onFirst(table, TestingSilt::isCommit, restore, "DELETE FROM %s WHERE id = 2")).hasMessageContaining("version 2 restored rows");
        assertRows(table, "(1, 0), (2, 0), (3, 0), (4, 0), (10, 0)");
    }

    @Test
    void withoutVectorsAFileIsChangedByOneWriterAtATime()
    {
        String table = create("(id, n) WITH (deletion_vectors_enabled = false) " + ROWS);
        assertLoses(table, "DELETE FROM %s WHERE id = 1", "version 1 deleted or rewrote the file", "DELETE FROM %s WHERE id = 2");
        race(table, UPSERT.formatted("5, 7"), UPSERT.formatted("6, 8"));
        assertThat(scalar("SELECT count(*) FROM " + table)).isEqualTo(8L);
    }

    @Test
    void aSerializableTableTestsTheRowsOfABlindAppend()
    {
        String table = create("(id, n) WITH (%s) " + ROWS, properties("delta.isolationLevel=Serializable"));
        race(table, UPSERT.formatted("1, 6"), "INSERT INTO %s VALUES (5, 0), (7, 0)");
        assertLoses(table, UPSERT.formatted("8"), "should have read", "INSERT INTO %s VALUES (8, 0)");
    }

    @Test
    void everyLostRaceRebasesAgain()
    {
        String table = create("(id, n) " + ROWS);
        Iterator<Integer> rivals = List.of(2, 3, 4).iterator();
        AtomicBoolean busy = new AtomicBoolean();
        silt.observing(request -> {
            if (isCommit(request) && busy.compareAndSet(false, true) && rivals.hasNext()) {
                execute("UPDATE rival.test.%s SET n = id WHERE id = %s", table, rivals.next());
                busy.set(false);
            }
        }, () -> execute("DELETE FROM %s WHERE id = 1", table));
        assertRows(table, "(2, 2), (3, 3), (4, 4), (10, 0)");
        assertThat(folder(table).toFile().list()).filteredOn(name -> name.startsWith("deletion_vector")).hasSize(4);
    }

    @Test
    void featuresAreRightAfterARebase()
    {
        String table = create("(id, n) WITH (change_data_feed_enabled = true, column_mapping_mode = 'name', %s) " + ROWS,
                properties("delta.enableRowTracking=true", "delta.enableInCommitTimestamps=true"));
        List<String> ids = rows("SELECT id, \"$row_id\" FROM %s ORDER BY id", table);
        race(table, UPSERT.formatted("1, 21"), UPSERT.formatted("2, 22"));

        assertThat(rows("SELECT id, \"$row_id\" FROM %s WHERE id < 20 ORDER BY id", table)).isEqualTo(ids);
        assertQuery("SELECT count(DISTINCT \"$row_id\") FROM " + table).matches("VALUES BIGINT '7'");
        assertQuery("SELECT id, CAST(\"$row_commit_version\" AS integer) FROM %s WHERE id IN (1, 2, 3, 21, 22)", table).matches("VALUES (1, 2), (2, 1), (3, 0), (21, 2), (22, 1)");
        assertThat(commitInfo(table).get("inCommitTimestamp").asLong()).isGreaterThan(log(table).actions(1, "commitInfo").getFirst().get("inCommitTimestamp").asLong());
        assertQuery("SELECT id, n, _change_type FROM TABLE(system.table_changes('test', '%s', 1))", table)
                .matches("VALUES (1, 0, 'update_preimage'), (1, 1, 'update_postimage'), (21, 0, 'insert')");
        JsonNode checksum = ActionJson.parse("checksum", contentOf(folder(table).resolve("_delta_log/%020d.crc".formatted(2)).toFile()));
        assertThat(List.of("[%s, %s]".formatted(checksum.get("numFiles"), checksum.get("tableSizeBytes"))))
                .isEqualTo(rows("SELECT count(*), sum(size) FROM (SELECT DISTINCT \"$path\", \"$file_size\" size FROM %s)", table));
        assertKernelAgrees(table);
    }

    @Test
    void aStatementThatOutlivesLogCleanUpConflicts()
    {
        String table = create("(id, n) " + ROWS);
        Runnable cleanUp = () -> {
            IntStream.range(0, 11).forEach(id -> execute("INSERT INTO rival.test.%s VALUES (%s, 0)", table, 100 + id));
            silt.awaitCheckpoints();
            IntStream.range(0, 10).forEach(version -> assertThat(folder(table).resolve("_delta_log/%020d.json".formatted(version)).toFile().delete()).isTrue());
        };
        assertTrinoExceptionThrownBy(() -> onFirst(table, request -> request.path().contains("deletion_vector"), cleanUp, "DELETE FROM %s WHERE id = 1")).hasErrorCode(TRANSACTION_CONFLICT);
        assertThat(scalar("SELECT count(*) FROM " + table)).isEqualTo(16L);
    }
}
