package dev.silt.testing.catalog;

import com.google.common.collect.ImmutableList;
import dev.silt.testing.LogFixture;
import io.trino.spi.StandardErrorCode;
import io.trino.testing.QueryFailedException;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.SCHEMA_ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_EMPTY;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * What every kind of catalog does.
 */
public abstract class CatalogContract
        extends CatalogTest
{
    /**
     * What a catalog's service may lack. The statement must then be refused as not supported.
     */
    protected enum Ability
    {
        VIEWS, RENAME_TABLE, RENAME_ACROSS_SCHEMAS,
    }

    protected boolean has(Ability ability)
    {
        return true;
    }

    @Test
    void createsListsAndDropsSchemas()
    {
        String other = newName();
        createSchema(other);
        assertThat(execute("SHOW SCHEMAS FROM " + rival).getOnlyColumnAsSet()).contains(schema, other);
        assertFails("CREATE SCHEMA " + other).hasErrorCode(SCHEMA_ALREADY_EXISTS);
        assertThat(rows("SHOW TABLES FROM " + other)).isEmpty();

        execute("DROP SCHEMA " + other);

        assertThat(execute("SHOW SCHEMAS FROM " + rival).getOnlyColumnAsSet()).doesNotContain(other);
        assertFails("DROP SCHEMA " + other).hasErrorCode(StandardErrorCode.SCHEMA_NOT_FOUND);
    }

    @Test
    void missingNamesAreNotFound()
    {
        assertFails("TABLE missing").hasErrorCode(StandardErrorCode.TABLE_NOT_FOUND);
        assertFails("TABLE missing.missing").hasErrorCode(StandardErrorCode.SCHEMA_NOT_FOUND);
        assertFails("CREATE TABLE missing.t (x int)").hasErrorCode(StandardErrorCode.SCHEMA_NOT_FOUND);
        assertFails("CALL system.unregister_table('%s', 'missing')", schema).hasMessageContaining("not found");
        assertThat(rows("SELECT * FROM information_schema.tables WHERE table_schema = 'missing'")).isEmpty();
    }

    @Test
    void anotherServerSeesEveryChange()
    {
        String table = create("(id int, name varchar COMMENT 'who', day date) COMMENT 'people' WITH (partitioned_by = ARRAY['day'])");
        String seen = "%s.%s.%s".formatted(rival, schema, table);
        execute("INSERT INTO %s VALUES (1, 'a', DATE '2020-01-01'), (2, 'b', DATE '2020-01-02')", table);
        execute("UPDATE %s SET name = 'c' WHERE id = 2", seen);
        execute("ALTER TABLE %s ADD COLUMN score double", table);
        execute("DELETE FROM %s WHERE id = 1", table);

        assertQuery("SELECT id, name, score IS NULL FROM " + seen).matches("VALUES (2, 'c', true)");
        assertQuery("SELECT column_name FROM %s.information_schema.columns WHERE table_schema = '%s' AND table_name = '%s'", rival, schema, table)
                .matches("VALUES 'id', 'name', 'day', 'score'");
        assertQuery("SELECT comment FROM system.metadata.table_comments WHERE catalog_name = '%s' AND schema_name = '%s' AND table_name = '%s'", rival, schema, table)
                .matches("VALUES 'people'");
        assertQuery("SELECT count(*) FROM %s FOR VERSION AS OF 1", seen).matches("VALUES BIGINT '2'");
        assertFails("CREATE TABLE %s (x int)", seen).hasErrorCode(TABLE_ALREADY_EXISTS);
    }

    @Test
    void aNameThatIsUsedAgainShowsTheNewTable()
    {
        String table = create("AS SELECT 1 x");
        String seen = "%s.%s.%s".formatted(rival, schema, table);
        assertQuery("TABLE " + seen).matches("VALUES 1");
        execute("DROP TABLE " + table);
        assertFails("TABLE " + seen).hasErrorCode(StandardErrorCode.TABLE_NOT_FOUND);
        execute("CREATE TABLE %s AS SELECT 'new' y", table);
        assertQuery("TABLE " + seen).matches("VALUES 'new'");
        execute("CREATE OR REPLACE TABLE %s AS SELECT 3 z", table);
        assertQuery("TABLE " + seen).matches("VALUES 3");
    }

    @Test
    protected void dropDeletesAManagedTablesFiles()
    {
        String table = create("AS SELECT 1 x");
        String neighbour = create("AS SELECT 2 x");
        Path folder = folder(table);
        execute("DROP TABLE " + table);
        assertThat(folder).doesNotExist();
        assertQuery("TABLE " + neighbour).matches("VALUES 2");
    }

    @Test
    void dropKeepsAnExternalTablesFiles()
    {
        Path folder = newFolder();
        String table = create("WITH (location = 'file://%s/') AS SELECT 1 x", folder);
        assertThat(folder(table)).isEqualTo(folder);
        execute("DROP TABLE " + table);
        assertThat(execute("SHOW TABLES").getOnlyColumnAsSet()).doesNotContain(table);

        String registered = register(folder);
        assertQuery("TABLE " + registered).matches("VALUES 1");
        execute("CALL system.unregister_table('%s', '%s')", schema, registered);
        assertFails("TABLE " + registered).hasErrorCode(StandardErrorCode.TABLE_NOT_FOUND);
        assertQuery("TABLE " + register(folder)).matches("VALUES 1");
    }

    @Test
    void registerNeedsATableAndAFreeName()
    {
        String taken = create("AS SELECT 1 x");
        Path folder = newFolder();
        assertFails("CALL system.register_table('%s', 'other', '%s')", schema, folder).hasMessageContaining("there is no commit");
        execute("DROP TABLE " + create("WITH (location = '%s') AS SELECT 2 x", folder));
        assertFails("CALL system.register_table('%s', '%s', '%s')", schema, taken, folder).hasErrorCode(TABLE_ALREADY_EXISTS);
        assertFails("CALL system.register_table('missing', 'other', '%s')", folder).hasErrorCode(StandardErrorCode.SCHEMA_NOT_FOUND);
        assertFails("CREATE TABLE other (x int) WITH (location = '%s')", folder).hasMessageContaining("there is already a table");
    }

    @Test
    void renameMovesNoFiles()
    {
        String other = newName();
        createSchema(other);
        for (String table : ImmutableList.of(create("AS SELECT 1 x"), create("WITH (location = '%s') AS SELECT 1 x", newFolder()))) {
            Path folder = folder(table);
            String renamed = newName();
            if (executeIf(Ability.RENAME_TABLE, "ALTER TABLE %s RENAME TO %s".formatted(table, renamed))) {
                assertFails("TABLE " + table).hasErrorCode(StandardErrorCode.TABLE_NOT_FOUND);
                assertThat(folder(renamed)).isEqualTo(folder);
                // The old name is free, and its next table is another
                execute("CREATE TABLE %s AS SELECT 2 x", table);
                execute("DROP TABLE " + table);
                boolean moved = executeIf(Ability.RENAME_ACROSS_SCHEMAS, "ALTER TABLE %s RENAME TO %s.%s".formatted(renamed, other, renamed));
                assertQuery("TABLE %s.%s.%s", rival, moved ? other : schema, renamed).matches("VALUES 1");
            }
        }
    }

    @Test
    void storesViews()
    {
        String table = create("AS SELECT 1 x");
        String view = newName();
        if (!executeIf(Ability.VIEWS, "CREATE VIEW %s COMMENT 'first' AS SELECT x + 1 y FROM %s".formatted(view, table))) {
            return;
        }
        assertQuery("TABLE %s.%s.%s", rival, schema, view).matches("VALUES 2");
        execute("CREATE OR REPLACE VIEW %s AS SELECT x + 2 y FROM %s", view, table);
        execute("COMMENT ON VIEW %s IS 'second'", view);
        execute("COMMENT ON COLUMN %s.y IS 'why'", view);
        assertThat(rows("DESCRIBE " + view)).containsExactly("[y, integer, , why]");
        assertThat((String) scalar("SHOW CREATE VIEW " + view)).contains("second");
        assertThat(rows("SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = '%s'", schema))
                .contains("[%s, VIEW]".formatted(view), "[%s, BASE TABLE]".formatted(table));
        assertFails("CREATE OR REPLACE VIEW %s AS SELECT 1 x", table).hasMessageContaining("already exists");
        assertFails("CREATE TABLE %s (x int)", view).hasMessageContaining("already exists");
        assertFails("CALL system.unregister_table('%s', '%s')", schema, view).hasMessageContaining("not found");

        String renamed = newName();
        execute("ALTER VIEW %s RENAME TO %s", view, renamed);
        assertQuery("TABLE " + renamed).matches("VALUES 3");
        execute("DROP VIEW " + renamed);
        assertThat(execute("SHOW TABLES").getOnlyColumnAsSet()).doesNotContain(view, renamed);
    }

    @Test
    void dropSchemaNeedsCascadeAndKeepsExternalFiles()
    {
        String other = newName();
        Path folder = newFolder();
        createSchema(other);
        execute("CREATE TABLE %s.managed AS SELECT 1 x", other);
        execute("CREATE TABLE %s.external WITH (location = '%s') AS SELECT 2 x", other, folder);
        executeIf(Ability.VIEWS, "CREATE VIEW %s.v AS SELECT 3 x".formatted(other));
        assertFails("DROP SCHEMA " + other).hasErrorCode(SCHEMA_NOT_EMPTY);

        execute("DROP SCHEMA %s CASCADE", other);

        assertThat(execute("SHOW SCHEMAS").getOnlyColumnAsSet()).doesNotContain(other);
        assertQuery("TABLE " + register(folder)).matches("VALUES 2");
    }

    @Test
    void aBrokenTableHidesNoOtherAndCanBeDropped()
            throws IOException
    {
        Path folder = newFolder();
        String broken = create("WITH (location = '%s') AS SELECT 1 x", folder);
        String healthy = create("AS SELECT 1 x");
        new LogFixture(folder).commit("{not json");
        assertThat(execute("SELECT table_name FROM information_schema.columns WHERE table_schema = '%s'", schema).getOnlyColumnAsSet()).contains(healthy).doesNotContain(broken);
        execute("DROP TABLE " + broken);
        assertThat(execute("SHOW TABLES").getOnlyColumnAsSet()).doesNotContain(broken);
    }

    @Test
    void aNameIsRefusedOrItsFilesStayInTheWarehouse()
    {
        String neighbour = create("AS SELECT 1 x");
        Path parent = folder(neighbour).getParent();
        for (String name : ImmutableList.of("..", ".", "../escaped", "a/b", "a b", "50%", "é")) {
            try {
                execute("CREATE TABLE \"%s\" AS SELECT 2 x", name);
            }
            catch (QueryFailedException e) {
                assertThat(e.getMessage()).contains(name).doesNotContain("Exception");
                continue;
            }
            assertThat(folder('"' + name + '"').normalize().getParent()).isEqualTo(parent);
            execute("DROP TABLE \"%s\"", name);
        }
        assertQuery("TABLE " + neighbour).matches("VALUES 1");
    }

    @Test
    void ofTwoServersThatCreateOneTableOneWins()
            throws InterruptedException
    {
        String table = newName();
        List<Future<String>> attempts;
        try (ExecutorService threads = Executors.newFixedThreadPool(2)) {
            attempts = threads.invokeAll(Stream.of(catalog, rival).<Callable<String>>map(server -> () -> {
                execute("CREATE TABLE %s.%s.%s AS SELECT '%s' x", server, schema, table, server);
                return server;
            }).toList());
        }
        List<String> winners = attempts.stream().filter(attempt -> attempt.state() == Future.State.SUCCESS).map(Future::resultNow).toList();
        assertThat(winners).hasSize(1);
        assertThat(scalar("TABLE " + table)).isEqualTo(winners.getFirst());
    }

    private boolean executeIf(Ability ability, String sql)
    {
        if (has(ability)) {
            execute(sql);
        }
        else {
            assertFails(sql).hasErrorCode(NOT_SUPPORTED);
        }
        return has(ability);
    }
}
