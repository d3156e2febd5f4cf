package dev.silt.testing.maintenance;

import dev.silt.testing.ObservedFileSystem;
import io.trino.spi.StandardErrorCode;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

import static org.assertj.core.api.Assertions.assertThat;

final class TestRestore
        extends UpkeepTest
{
    @Test
    void goesBackByVersionAndByTime()
            throws IOException
    {
        String table = create("WITH (change_data_feed_enabled = true) AS SELECT * FROM UNNEST(ARRAY[1, 2, 3]) t(id)");
        execute("DELETE FROM %s WHERE id = 1", table);
        age(table, Duration.ofDays(3));
        execute("UPDATE %s SET id = 4 WHERE id = 2", table);

        assertThat(run(table, "restore(version => 0)")).containsAllEntriesOf(Map.of("restored_version", 0L, "restored_files", 1L, "removed_files", 2L, "table_files", 1L));
        assertThat(contents(table)).containsExactly("[1]", "[2]", "[3]");
        assertThat(rows("SELECT id, _change_type FROM TABLE(system.table_changes('test', '%s', 2)) ORDER BY id", table)).containsExactly("[1, insert]", "[2, insert]", "[4, delete]");
        for (String time : List.of("current_timestamp - INTERVAL '1' DAY", "localtimestamp(6) - INTERVAL '1' DAY", "current_date - INTERVAL '1' DAY")) {
            execute("ALTER TABLE %s EXECUTE restore(timestamp => %s)", table, time);
            assertThat(contents(table)).containsExactly("[2]", "[3]");
        }
        assertThat(rows("SELECT operation, operation_parameters['version'] FROM \"%s$history\" WHERE version = 4", table)).containsExactly("[RESTORE, 1]");
        assertThat(contents(table, 2)).containsExactly("[3]", "[4]");
        assertKernelAgrees(table);
    }

    @Test
    void refusesWhatNamesNoVersion()
    {
        String table = create("AS SELECT 1 id");
        assertFails("ALTER TABLE %s EXECUTE restore", table).hasMessageContaining("either a version or a timestamp");
        assertFails("ALTER TABLE %s EXECUTE restore(version => 0, timestamp => now())", table).hasMessageContaining("either a version or a timestamp");
        assertFails("ALTER TABLE %s EXECUTE restore(timestamp => now() + INTERVAL '1' YEAR)", table).hasMessageContaining("in the future");
        assertFails("ALTER TABLE %s EXECUTE restore(version => 1)", table).hasMessageContaining("its versions are 0 to 0");
        assertFails("ALTER TABLE %s EXECUTE restore(version => -1)", table).hasMessageContaining("its versions are 0 to 0");
        assertFails("ALTER TABLE %s EXECUTE restore(timestamp => DATE '2001-01-01')", table).hasMessageContaining("there is no version as of 2001");
    }

    @Test
    void checksFilesAndVectorsFirst()
            throws IOException
    {
        String table = create("AS SELECT * FROM UNNEST(ARRAY[1, 2]) t(id)");
        execute("DELETE FROM %s WHERE id = 1", table);
        execute("DELETE FROM %s", table);
        for (String suffix : List.of(".bin", ".parquet")) {
            Path file = firstFile(table, suffix);
            Files.delete(file);
            assertFails("ALTER TABLE %s EXECUTE restore(version => 1)", table).hasMessageContainingAll(table, "cannot restore version 1", file + " is missing");
        }
        assertThat(log(table).latestVersion()).isEqualTo(2);
    }

    @Test
    void bringsBackTheSchemaButNeverReusesAColumnId()
    {
        String table = create("WITH (column_mapping_mode = 'ID') AS SELECT 1 id, 'a' gone");
        execute("ALTER TABLE %s DROP COLUMN gone", table);
        execute("ALTER TABLE %s ADD COLUMN later varchar", table);
        execute("ALTER TABLE %s ALTER COLUMN id SET DATA TYPE bigint", table);
        execute("INSERT INTO %s VALUES (2, 'secret')", table);
        run(table, "restore(version => 0)");
        assertQuery("SELECT id, typeof(id), gone FROM %s", table).matches("VALUES (1, 'integer', 'a')");
        assertThat(log(table).actions(5, "protocol")).isEmpty();
        assertThat(log(table).actions(5, "metaData").getFirst().at("/configuration/delta.columnMapping.maxColumnId").asText()).isEqualTo("3");
        run(table, "restore(version => 4)");
        assertThat(contents(table)).containsExactly("[1, null]", "[2, secret]");
    }

    @Test
    void undoesAReplacementAndAChangeOfClustering()
    {
        String table = create("WITH (partitioned_by = ARRAY['p']) AS SELECT 1 id, 'x' p");
        execute("CREATE OR REPLACE TABLE %s AS SELECT 2 a, 3 b", table);
        run(table, "restore(version => 0)");
        assertThat(contents(table)).containsExactly("[1, x]");
        execute("CREATE OR REPLACE TABLE %s WITH (clustered_by = ARRAY['a']) AS SELECT 2 a, 3 b", table);
        execute("ALTER TABLE %s SET PROPERTIES clustered_by = ARRAY['b']", table);
        run(table, "restore(version => 3)");
        assertThat((String) scalar("SHOW CREATE TABLE %s", table)).contains("clustered_by = ARRAY['a']");
        run(table, "restore(version => 1)");
        assertThat((String) scalar("SHOW CREATE TABLE %s", table)).doesNotContain("ARRAY['a']");
        assertFails("ALTER TABLE %s EXECUTE restore(version => 0)", table).hasMessageContaining("it was partitioned");
    }

    @Test
    void keepsRowIdsIdentityMarksAndCommitTimestamps()
    {
        String table = create("(id bigint WITH (identity = 'ALWAYS'), name varchar) WITH (extra_properties_list = ARRAY['delta.enableRowTracking=true'])");
        execute("INSERT INTO %s (name) VALUES 'a', 'b'", table);
        List<String> first = rows("SELECT id, \"$row_id\", \"$row_commit_version\" FROM %s ORDER BY id", table);
        execute("ALTER TABLE %s SET PROPERTIES extra_properties_list = ARRAY['delta.enableInCommitTimestamps=true']", table);
        execute("DELETE FROM %s", table);
        execute("INSERT INTO %s (name) VALUES 'c'", table);
        run(table, "restore(version => 1)");
        assertThat(rows("SELECT id, \"$row_id\", \"$row_commit_version\" FROM %s ORDER BY id", table)).isEqualTo(first);
        assertThat(log(table).actions(5, "commitInfo").getFirst().has("inCommitTimestamp")).isTrue();
        assertThat(log(table).actions(5, "metaData").getFirst().at("/configuration/delta.inCommitTimestampEnablementVersion").asText()).isEqualTo("2");
        execute("INSERT INTO %s (name) VALUES 'd'", table);
        assertThat(rows("SELECT count(DISTINCT id), count(DISTINCT r) FROM (SELECT id, \"$row_id\" r FROM %1$s UNION ALL SELECT id, \"$row_id\" FROM %1$s FOR VERSION AS OF 4)", table))
                .containsExactly("[4, 4]");
    }

    @Test
    void removesNoRowFromAnAppendOnlyTable()
    {
        String table = create("AS SELECT 1 id");
        execute("ALTER TABLE %s SET PROPERTIES extra_properties_list = ARRAY['delta.appendOnly=true']", table);
        execute("INSERT INTO %s VALUES 2", table);
        assertFails("ALTER TABLE %s EXECUTE restore(version => 0)", table).hasMessageContaining("delta.appendOnly");
    }

    @Test
    void conflictsWithConcurrentChanges()
    {
        String table = create("AS SELECT * FROM UNNEST(ARRAY[1, 2, 3]) t(id)");
        execute("DELETE FROM %s WHERE id = 1", table);
        interleave(ObservedFileSystem.Kind.WRITE, commitOf(table),
                () -> assertFails("ALTER TABLE %s EXECUTE restore(version => 0)", table).hasErrorCode(StandardErrorCode.TRANSACTION_CONFLICT),
                () -> execute("DELETE FROM rival.test.%s WHERE id = 2", table));
        assertThat(contents(table)).containsExactly("[3]");
        interleave(ObservedFileSystem.Kind.WRITE, commitOf(table),
                () -> assertFails("UPDATE %s SET id = id + 10 WHERE id > 0", table).hasErrorCode(StandardErrorCode.TRANSACTION_CONFLICT),
                () -> execute("ALTER TABLE rival.test.%s EXECUTE restore(version => 0)", table));
        assertThat(contents(table)).containsExactly("[1]", "[2]", "[3]");
    }
}
