package dev.silt.testing.ddl;

import com.fasterxml.jackson.databind.JsonNode;
import dev.silt.testing.KernelReader;
import dev.silt.testing.ObservedFileSystem;
import io.trino.spi.StandardErrorCode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;

import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static org.assertj.core.api.Assertions.assertThat;

final class TestTableLifecycle
        extends DdlTest
{
    @Test
    void replaceKeepsHistoryAndIdentityAndRemovesFilesWithTheirVectors()
    {
        String table = create("WITH (column_mapping_mode = 'NAME', extra_properties = MAP(ARRAY['old'], ARRAY['1'])) AS SELECT * FROM (VALUES (1, 'a'), (2, 'b')) t(x, y)");
        execute("DELETE FROM %s WHERE x = 1", table);
        JsonNode vector = current(table, "add").get("deletionVector");
        JsonNode id = current(table, "metaData").get("id");

        execute("CREATE OR REPLACE TABLE %1$s WITH (partitioned_by = ARRAY['y']) AS SELECT x + 0.5e0 x, y FROM %1$s", table);
        assertThat(lastCommit(table, "remove")).map(remove -> remove.required("deletionVector")).containsExactly(vector);
        assertThat(current(table, "commitInfo").get("operation").asText()).isEqualTo("CREATE OR REPLACE TABLE AS SELECT");
        assertThat(current(table, "metaData").get("id")).isEqualTo(id);
        assertThat(configuration(table)).doesNotContainKey("old");
        assertRows(table, "VALUES (2.5e0, 'b')");
        assertQuery("SELECT * FROM %s FOR VERSION AS OF 1", table).matches("VALUES (2, 'b')");

        execute("CREATE OR REPLACE TABLE %s (x int) WITH (column_mapping_mode = 'ID', deletion_vectors_enabled = false)", table);
        assertThat(fields(table).findValuesAsText("delta.columnMapping.id")).containsExactly("3");
        assertThat(protocol(table)).startsWith("3/7 [columnMapping, deletionVectors]");
        assertQuery("TABLE " + table).returnsEmptyResult();
    }

    @Test
    void aFailedReplaceLeavesTheTable(@TempDir Path elsewhere)
    {
        String table = create("WITH (clustered_by = ARRAY['x']) AS SELECT 1 x");
        assertFails("CREATE OR REPLACE TABLE %1$s AS SELECT x / (x - 1) x FROM %1$s", table).hasMessageContaining("Division by zero");
        assertFails("CREATE OR REPLACE TABLE %s (x int) WITH (location = '%s')", table, elsewhere).hasMessageContaining("cannot change its location");
        assertFails("CREATE OR REPLACE TABLE %s (x int, p int) WITH (partitioned_by = ARRAY['p'])", table).hasMessageContaining("has been clustered");
        assertThat(log(table).latestVersion()).isZero();

        execute("CREATE OR REPLACE TABLE %s (x int) WITH (location = '%s/')", table, folder(table));
        assertThat((String) scalar("SHOW CREATE TABLE " + table)).doesNotContain("clustered_by");
    }

    @Test
    void replaceNeverReusesARowId()
    {
        String definition = "WITH (extra_properties = MAP(ARRAY['delta.enableRowTracking'], ARRAY['true'])) AS SELECT 1 x";
        String table = create(definition);
        execute("CREATE OR REPLACE TABLE %s %s", table, definition);
        assertThat(scalar("SELECT \"$row_id\" FROM " + table)).isEqualTo(1L);
    }

    @Test
    void truncateReadsNoDataAndHonoursAppendOnly()
    {
        String table = create("AS SELECT * FROM (VALUES 1, 2) t(x)");
        execute("DELETE FROM %s WHERE x = 1", table);
        alter(table, setExtra("delta.appendOnly", "true"));
        assertFails("TRUNCATE TABLE " + table).hasMessageContaining("delta.appendOnly");
        assertFails("CREATE OR REPLACE TABLE %s (y int)", table).hasMessageContaining("delta.appendOnly");
        alter(table, setExtra("delta.appendOnly", "false"));

        assertThat(dataFilesRead(folder(table), "TRUNCATE TABLE " + table)).isEmpty();
        assertQuery("TABLE " + table).returnsEmptyResult();
        assertThat(KernelReader.rows(folder(table))).isEmpty();
    }

    @Test
    void renameMovesNoFilesAndFreesTheOldName()
    {
        String first = create("AS SELECT 1 x");
        String second = newName();
        alter(first, "RENAME TO " + second);
        assertThat(log(first).latestVersion()).isZero();
        assertFails("TABLE rival.test." + first).hasErrorCode(StandardErrorCode.TABLE_NOT_FOUND);

        execute("CREATE TABLE %s AS SELECT 2 x", first);
        assertQuery("TABLE rival.test." + first).matches("VALUES 2");
        execute("DROP TABLE " + first);
        assertQuery("TABLE rival.test." + second).matches("VALUES 1");

        alter(second, "RENAME TO " + first);
        assertThat(rows("SHOW TABLES")).contains("[" + first + "]").doesNotContain("[" + second + "]");
        alter(first, "RENAME TO " + second);
        execute("DROP TABLE " + second);
        assertThat(folder(first)).doesNotExist();
        assertThat(folder("_silt").resolve("tables").toFile().list()).noneMatch(file -> file.startsWith(first) || file.startsWith(second));
    }

    @Test
    void aSchemaKeepsTheFilesOfATableThatWasRenamedOutOfIt()
    {
        String schema = newName();
        String table = newName();
        execute("CREATE SCHEMA " + schema);
        execute("CREATE TABLE %s.moved AS SELECT 1 x", schema);
        alter(schema + ".moved", "RENAME TO test." + table);
        assertFails("DROP SCHEMA %s CASCADE", schema).hasMessageContaining("renamed into another schema");
        assertQuery("TABLE " + table).matches("VALUES 1");
        execute("DROP TABLE " + table);
        execute("DROP SCHEMA " + schema);
    }

    @Test
    void aRenamedExternalTableStaysExternal(@TempDir Path elsewhere)
    {
        String renamed = newName();
        alter(create("WITH (location = '%s') AS SELECT 1 x", elsewhere), "RENAME TO " + renamed);
        execute("DROP TABLE " + renamed);
        assertQuery("TABLE " + register(elsewhere)).matches("VALUES 1");
    }

    @Test
    void aNameThatIsBeingChangedIsNotChangedAgain()
            throws IOException
    {
        String table = create("AS SELECT 1 x");
        Path lock = Files.writeString(Files.createDirectories(folder("_silt").resolve("tables")).resolve(table + ".lock"), "{}");
        assertFails("ALTER TABLE %s RENAME TO %s", table, newName()).hasErrorCode(TRANSACTION_CONFLICT).hasMessageContaining(lock.toString());
        assertFails("DROP TABLE " + table).hasErrorCode(TRANSACTION_CONFLICT);
        assertQuery("TABLE " + table).matches("VALUES 1");
    }

    @Test
    void viewsShareTheirNamesWithTablesAndShowOnOtherServers()
    {
        String schema = newName();
        execute("CREATE SCHEMA " + schema);
        execute("CREATE TABLE %s.t AS SELECT 1 x", schema);
        execute("CREATE VIEW %1$s.\"a/v\" COMMENT 'c' AS SELECT x + 1 y FROM %1$s.t", schema);
        execute("ALTER VIEW %1$s.\"a/v\" RENAME TO %1$s.v", schema);
        assertQuery("TABLE rival.%s.v", schema).matches("VALUES 2");
        assertQuery("SELECT table_name, table_type FROM rival.information_schema.tables WHERE table_schema = '%s'", schema).matches("VALUES ('t', 'BASE TABLE'), ('v', 'VIEW')");
        assertFails("CREATE TABLE %s.v (x int)", schema).hasErrorCode(TABLE_ALREADY_EXISTS);
        assertFails("CREATE OR REPLACE TABLE %s.v AS SELECT 1 x", schema).hasErrorCode(TABLE_ALREADY_EXISTS);
        assertFails("CREATE OR REPLACE VIEW %s.t AS SELECT 1 x", schema).hasErrorCode(TABLE_ALREADY_EXISTS);
        execute("DROP SCHEMA %s CASCADE", schema);
        assertThat(silt.warehouse().resolve(schema)).doesNotExist();
    }

    @Test
    void createFailsIfItsSchemaWasDroppedUnderIt()
    {
        String schema = newName();
        execute("CREATE SCHEMA " + schema);
        AtomicBoolean written = new AtomicBoolean();
        silt.observing(request -> {
            if (request.path().contains(schema) && request.kind() == ObservedFileSystem.Kind.WRITE) {
                written.set(true);
            }
            else if (request.path().contains(schema) && written.getAndSet(false)) {
                execute("DROP SCHEMA rival." + schema);
            }
        }, () -> assertFails("CREATE TABLE %s.t AS SELECT 1 x", schema).hasMessageContaining("its folder was deleted"));
        assertThat(silt.warehouse().resolve(schema)).doesNotExist();
    }

    @Test
    void versionsBeforeADamagedCommitCanBeRead()
    {
        String table = create("AS SELECT 1 x");
        execute("INSERT INTO %s VALUES 2", table);
        log(table).commit("{\"add\":{\"pa");
        assertFails("TABLE " + table).hasMessageContaining("is corrupt");
        assertQuery("SELECT * FROM rival.test.%s FOR VERSION AS OF 1", table).matches("VALUES 1, 2");
        assertFails("SELECT * FROM %s FOR VERSION AS OF -1", table).hasMessageContaining("version -1");
    }
}
