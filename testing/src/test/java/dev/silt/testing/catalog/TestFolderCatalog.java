package dev.silt.testing.catalog;

import com.google.common.collect.ImmutableList;
import dev.silt.testing.LogFixture;
import dev.silt.testing.SqlTest;
import io.trino.spi.StandardErrorCode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_EMPTY;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static java.util.Locale.ENGLISH;
import static org.assertj.core.api.Assertions.assertThat;

final class TestFolderCatalog
        extends SqlTest
{
    @Test
    void dropDeletesAManagedTableAndKeepsAnExternalOne(@TempDir Path elsewhere)
    {
        String managed = create("AS SELECT 1 x");
        String external = create("WITH (location = 'file://%s/') AS SELECT 2 x", elsewhere);
        assertThat(rows("SHOW TABLES")).contains("[" + managed + "]", "[" + external + "]");

        execute("DROP TABLE " + managed);
        execute("DROP TABLE " + external);

        assertThat(rows("SHOW TABLES")).doesNotContain("[" + managed + "]", "[" + external + "]");
        assertThat(folder(managed)).doesNotExist();
        assertQuery("TABLE " + register(elsewhere)).matches("VALUES 2");
    }

    @Test
    void unregisteredTableKeepsItsFilesWhenItsNameIsUsedAgain()
    {
        String table = create("AS SELECT 1 x");
        execute("CALL system.unregister_table('test', '%s')", table);
        assertFails("TABLE " + table).hasErrorCode(StandardErrorCode.TABLE_NOT_FOUND);

        execute("CREATE TABLE %s AS SELECT 2 x", table);
        assertQuery("TABLE " + table).matches("VALUES 2");
        execute("DROP TABLE " + table);

        assertFails("TABLE " + table).hasErrorCode(StandardErrorCode.TABLE_NOT_FOUND);
        assertQuery("TABLE " + register(folder(table))).matches("VALUES 1");
    }

    @Test
    void newTableLeavesSomebodyElsesFolderAlone()
            throws IOException
    {
        String table = newName();
        Path notes = Files.writeString(Files.createDirectories(folder(table)).resolve("notes.txt"), "mine");
        execute("CREATE TABLE %s AS SELECT 1 x", table);
        execute("DROP TABLE " + table);
        assertThat(notes).hasContent("mine");
    }

    @Test
    void findsFoldersInAnotherLetterCase()
            throws IOException
    {
        String schema = newName();
        Path folder = Files.createDirectories(silt.warehouse().resolve(schema.toUpperCase(ENGLISH)));
        Files.move(folder(create("AS SELECT 1 x")), folder.resolve("My Orders"));
        assertQuery("SHOW TABLES FROM " + schema).matches("VALUES 'my orders'");
        assertQuery("TABLE %s.\"my orders\"", schema).matches("VALUES 1");

        Files.move(folder(create("AS SELECT 2 x")), folder.resolve("MY ORDERS"));
        assertFails("TABLE rival.%s.\"my orders\"", schema).hasMessageContaining("[MY ORDERS, My Orders]");
    }

    @Test
    void namesStayInsideTheWarehouse()
    {
        String schema = newName();
        execute("CREATE SCHEMA " + schema);
        List<String> names = ImmutableList.of("..", "../../escaped", "a/b", "50%", "_silt", "_delta_log", "é ü", "x ");
        for (String name : names) {
            execute("CREATE TABLE %s.\"%s\" AS SELECT '%s' x", schema, name, name);
        }
        assertThat(execute("SHOW TABLES FROM " + schema).getOnlyColumnAsSet()).containsExactlyInAnyOrderElementsOf(names);
        names.forEach(name -> assertThat(scalar("TABLE rival.%s.\"%s\"", schema, name)).isEqualTo(name));
        assertThat(silt.warehouse().resolve(schema).toFile().list()).hasSize(names.size() + 1);

        assertFails("DROP SCHEMA " + schema).hasErrorCode(SCHEMA_NOT_EMPTY);
        execute("DROP SCHEMA %s CASCADE", schema);
        assertThat(silt.warehouse().resolve(schema)).doesNotExist();
    }

    @Test
    void dropSchemaKeepsFilesThatAreNotItsTables()
    {
        String schema = newName();
        execute("CREATE SCHEMA " + schema);
        execute("CREATE TABLE %s.kept AS SELECT 1 x", schema);
        execute("CALL system.unregister_table('%s', 'kept')", schema);
        assertFails("DROP SCHEMA %s CASCADE", schema).hasErrorCode(SCHEMA_NOT_EMPTY).hasMessageContaining("/kept/");
        assertQuery("TABLE " + register(silt.warehouse().resolve(schema).resolve("kept"))).matches("VALUES 1");
    }

    @Test
    void refusesBadLocations(@TempDir Path empty)
    {
        String table = create("AS SELECT 1 x");
        assertFails("CALL system.register_table('test', 'other', '%s')", empty).hasMessageContaining("there is no commit in file://" + empty);
        assertFails("CALL system.register_table('test', 'other', 'relative/folder')").hasErrorCode(INVALID_PROCEDURE_ARGUMENT);
        assertFails("CALL system.register_table('test', '%s', '%s')", table, folder(table)).hasErrorCode(TABLE_ALREADY_EXISTS);
        assertFails("CALL system.register_table('nowhere', 'other', '%s')", folder(table)).hasErrorCode(StandardErrorCode.SCHEMA_NOT_FOUND);
        assertFails("CREATE TABLE other (x int) WITH (location = '%s')", folder(table)).hasMessageContaining("there is already a table");
    }

    @Test
    void brokenTableCanBeDroppedAndHidesNoOther()
            throws IOException
    {
        String broken = create("AS SELECT 1 x");
        String healthy = create("AS SELECT 1 x");
        new LogFixture(folder(broken)).commit("{not json");
        assertThat(rows("SELECT table_name FROM information_schema.columns WHERE table_schema = 'test'")).contains("[" + healthy + "]");
        execute("DROP TABLE " + broken);
        assertThat(folder(broken)).doesNotExist();
    }

    @Test
    void anExternalTableInASchemasFolderIsNoSecondTable()
    {
        String schema = newName();
        Path folder = silt.warehouse().resolve(schema).resolve("Sales_v2");
        execute("CREATE SCHEMA " + schema);
        execute("CREATE TABLE %s.ext WITH (location = '%s') AS SELECT 1 x", schema, folder);
        assertQuery("SHOW TABLES FROM " + schema).matches("VALUES 'ext'");
        assertFails("DROP TABLE %s.sales_v2", schema).hasErrorCode(StandardErrorCode.TABLE_NOT_FOUND);
        assertFails("DROP SCHEMA %s CASCADE", schema).hasErrorCode(SCHEMA_NOT_EMPTY);
        assertQuery("TABLE " + register(folder)).matches("VALUES 1");
    }

    @Test
    void aSchemaMayBeLocatedInItsOwnFolderOrAnothers()
    {
        String own = newName();
        String guest = newName();
        for (String schema : ImmutableList.of(own, guest)) {
            execute("CREATE SCHEMA %s WITH (location = '%s/')", schema, silt.warehouse().resolve(own));
            execute("CREATE TABLE %s.t AS SELECT 1 x", schema);
        }
        assertThat(silt.warehouse().resolve(own).resolve("t")).exists();
        assertQuery("SHOW TABLES FROM " + own).matches("VALUES 't'");
        assertFails("DROP SCHEMA %s CASCADE", own).hasErrorCode(SCHEMA_NOT_EMPTY);
        assertQuery("TABLE %s.t", guest).matches("VALUES 1");
        execute("DROP SCHEMA %s CASCADE", guest);
        execute("DROP SCHEMA " + own);
    }

    @Test
    void dropKeepsFilesThatWereRegisteredUnderAnotherName()
    {
        String table = create("AS SELECT 1 x");
        String renamed = newName();
        String alias = register(folder(table));
        execute("ALTER TABLE %s RENAME TO %s", table, renamed);
        execute("DROP TABLE " + renamed);
        assertQuery("TABLE " + alias).matches("VALUES 1");
        assertThat(rows("SHOW TABLES")).doesNotContain("[" + table + "]", "[" + renamed + "]");
    }

    @Test
    void dropRefusesAFolderThatHoldsAnotherTable()
    {
        String outer = create("AS SELECT 1 x");
        String inner = create("WITH (location = '%s') AS SELECT 2 x", folder(outer).resolve("backup"));
        assertFails("DROP TABLE " + outer).hasMessageContaining("holds another table").hasMessageContaining("/backup");
        assertQuery("TABLE %s UNION TABLE %s", outer, inner).matches("VALUES 1, 2");
    }

    @Test
    void aTablesPartitionFoldersNeverBecomeTablesOrSchemas()
    {
        assertFails("CREATE TABLE other (x int) WITH (location = '%s')", silt.warehouse()).hasMessageContaining("may not hold the warehouse");
        String schema = newName();
        String table = create("WITH (location = '%s', partitioned_by = ARRAY['p']) AS SELECT 1 x, 2 p", silt.warehouse().resolve(schema));
        execute("CREATE TABLE %s.\"p=2\" (y int)", schema);
        assertFails("DROP SCHEMA %s CASCADE", schema).hasErrorCode(SCHEMA_NOT_EMPTY);
        assertQuery("TABLE " + table).matches("VALUES (1, 2)");
    }
}
