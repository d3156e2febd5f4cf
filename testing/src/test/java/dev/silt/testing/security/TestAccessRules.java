package dev.silt.testing.security;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import dev.silt.testing.LogFixture;
import dev.silt.testing.SqlTest;
import dev.silt.testing.TestingSilt;
import io.trino.Session;
import io.trino.spi.connector.Connector;
import io.trino.spi.security.Identity;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Who may do what, under the rules of a catalog with {@code delta.security=FILE}.
 */
final class TestAccessRules
        extends SqlTest
{
    private static final String RULES = """
            {"schemas": [{"owner": true}],
             "procedures": [{"user": "barred", "privileges": []}, {"privileges": ["EXECUTE"]}],
             "functions": [{"privileges": ["EXECUTE"]}],
             "tables": [
               {"user": "tenant", "table": "new_.*", "privileges": ALL},
               {"user": "tenant", "privileges": []},
               {"table": ".*\\\\$.*", "privileges": ["SELECT"]},
               {"user": "reader", "privileges": ["SELECT"]},
               {"table": "new_.*", "privileges": ALL},
               {"user": "filtered", "privileges": ALL, "filter": "region = 'eu'"},
               {"user": "masked", "privileges": ALL, "columns": [{"name": "salary", "mask": "NULL"}, {"name": "region", "mask": "'*'"}]},
               {"user": "denied", "privileges": ALL, "columns": [{"name": "salary", "allow": false}, {"name": "region", "allow": false}]},
               {"user": "pathless", "privileges": ALL, "columns": [{"name": "$path", "mask": "NULL"}]},
               {"privileges": ALL}]}""".replace("ALL", "[\"SELECT\", \"INSERT\", \"DELETE\", \"UPDATE\", \"OWNERSHIP\"]");
    private static final List<String> RESTRICTED = ImmutableList.of("filtered", "masked", "denied");
    private static final List<String> SHOWING = ImmutableList.of(
            "SELECT id FROM TABLE(system.table_changes('test', '%s'))",
            "SELECT data FROM \"%s$files\"",
            "SELECT count(*) FROM \"%s$files\"",
            "SELECT count(*) FROM \"%s$partitions\"",
            "SELECT action FROM \"%s$actions\"",
            "SELECT * FROM \"%s$transactions\"",
            "SELECT * FROM \"%s$history\"",
            "SELECT * FROM \"%s$detail\"",
            "CALL system.clone_table('test', 'new_%1$s', 'test', '%1$s')",
            "ALTER TABLE %s EXECUTE verify");
    private static final List<String> CHANGING = ImmutableList.of(
            "ANALYZE %s",
            "ALTER TABLE %s EXECUTE fill_statistics",
            "CALL system.drop_extended_stats('test', '%s')",
            "ALTER TABLE %s EXECUTE optimize",
            "ALTER TABLE %s EXECUTE vacuum(dry_run => true)",
            "CALL system.vacuum('test', '%s', '7d')",
            "ALTER TABLE %s EXECUTE checkpoint",
            "ALTER TABLE %s EXECUTE compact_log",
            "ALTER TABLE %s EXECUTE restore(version => 0)",
            "CALL system.unregister_table('test', '%s')");
    private static final List<String> BY_LOCATION = ImmutableList.of(
            "CALL system.register_table('test', 'new_%s', '%s')",
            "CALL system.convert_table('test', 'new_%s', '%s')",
            "SELECT 'new_%s' FROM TABLE(system.read_table('%s'))");

    private final String table = create("WITH (partitioned_by = ARRAY['region']) AS SELECT * FROM (VALUES (1, 100, 'eu', 'a'), (2, 9000, 'us', 'b')) t(id, salary, region, team)");

    @BeforeAll
    static void createCatalogs()
            throws IOException
    {
        TestingSilt silt = TestingSilt.shared();
        Path rules = Files.writeString(Files.createTempFile(silt.warehouse().getParent(), "rules", ".json"), RULES);
        silt.createCatalog("ruled", ImmutableMap.of("delta.security", "file", "security.config-file", rules.toString()));
        silt.createCatalog("read_only", ImmutableMap.of("delta.security", "read-only"));
        silt.createCatalog("by_system", ImmutableMap.of("delta.security", "SYSTEM", "delta.register-table-procedure.enabled", "false", "delta.table-statistics-bounds-enabled", "false"));
    }

    @Test
    void everyProcedureAndFunctionIsTestedHere()
    {
        Connector connector = silt.runner().getCoordinator().getConnector("ruled");
        String tested = String.join(" ", Iterables.concat(SHOWING, CHANGING, BY_LOCATION)) + " flush_metadata_cache";
        assertThat(connector.getProcedures()).allSatisfy(procedure -> assertThat(tested).contains(procedure.getName()));
        assertThat(connector.getTableFunctions()).allSatisfy(function -> assertThat(tested).contains(function.getName()));
        assertThat(connector.getTableProcedures()).allSatisfy(procedure -> assertThat(tested).containsIgnoringCase("EXECUTE " + procedure.getName()));
    }

    @Test
    void whatShowsValuesNeedsAllOfThem()
    {
        for (String statement : SHOWING) {
            Iterables.concat(RESTRICTED, ImmutableList.of("tenant")).forEach(user -> assertRefused(as(user), statement, table));
            execute(as("owner"), statement, table);
        }
        assertRefused(as("pathless"), "SELECT path FROM \"%s$files\"", table);
    }

    @Test
    void whatChangesATableNeedsMoreThanSelect()
    {
        for (String statement : CHANGING) {
            ImmutableList.of(as("reader"), as("tenant"), in("read_only")).forEach(session -> assertRefused(session, statement, table));
            assertThat(new LogFixture(folder(table)).latestVersion()).isZero();
        }
        CHANGING.forEach(statement -> execute(as("owner"), statement, table));
        assertRefused(as("barred"), "CALL system.flush_metadata_cache()");
        assertRefused(as("reader"), "CALL system.clone_table('test', 'new_%1$s', 'test', '%1$s')", table);
    }

    @Test
    void aLocationNeedsTheRightToRegister()
    {
        for (String statement : BY_LOCATION) {
            ImmutableList.of(as("reader"), as("barred"), in("read_only"), in("by_system")).forEach(session -> assertRefused(session, statement, table, folder(table)));
        }
        assertThat(execute(as("owner"), BY_LOCATION.getLast(), table, folder(table)).getRowCount()).isEqualTo(2);
        assertThatThrownBy(() -> execute(as("tenant"), "CREATE TABLE new_%s (id integer) WITH (location = '%s')", table, folder(table))).hasMessageContaining("there is already a table");
    }

    @Test
    void aPathShowsNoHiddenPartitionValue()
    {
        assertRefused(as("masked"), "SELECT \"$path\" FROM %s", table);
        assertRefused(as("denied"), "SELECT id FROM %s FOR VERSION AS OF 0 WHERE \"$path\" LIKE '%%us%%'", table);
        assertThat(execute(as("filtered"), "SELECT \"$path\" FROM %s", table).getOnlyValue()).asString().contains("region=eu");
        assertThat(execute(as("pathless"), "SELECT max(\"$path\") FROM %s", table).getOnlyValue()).isNull();
    }

    @Test
    void statisticsAndAnswersFromTheLogShowNoHiddenBound()
    {
        String mixed = create("AS TABLE " + table);
        assertThat(execute(as("owner"), "SHOW STATS FOR " + mixed).toString()).contains("9000");
        assertRefused(as("denied"), "SHOW STATS FOR " + mixed);
        for (Session session : ImmutableList.of(as("filtered"), as("masked"), in("by_system"))) {
            assertThat(execute(session, "SHOW STATS FOR " + mixed).getMaterializedRows().toString()).doesNotContain("9000");
        }
        assertThat(execute(as("filtered"), "SELECT max(salary), count(*) FROM " + mixed).getMaterializedRows()).hasToString("[[100, 1]]");
        assertThat(execute(as("masked"), "SELECT max(salary), max(region) FROM " + table).getMaterializedRows()).hasToString("[[null, *]]");
    }

    @Test
    void aReadOnlyCatalogReadsAndWritesNothing()
    {
        assertThat(execute(in("read_only"), "TABLE \"%s$files\"", table).getRowCount()).isEqualTo(2);
        assertThat(execute(in("read_only"), SHOWING.getFirst(), table).getRowCount()).isEqualTo(2);
        ImmutableList.of("INSERT INTO %1$s TABLE %1$s", "DELETE FROM %s", "TRUNCATE TABLE %s", "DROP TABLE %s", "CREATE SCHEMA %s", "ALTER TABLE %s ALTER COLUMN id SET DEFAULT 1")
                .forEach(statement -> assertRefused(in("read_only"), statement, table));
    }

    @Test
    void onlySystemModeLeavesGrantsToTheServer()
    {
        Function<String, Connector> connector = catalog -> silt.runner().getCoordinator().getConnector(catalog);
        assertThatThrownBy(connector.apply("by_system")::getAccessControl).isInstanceOf(UnsupportedOperationException.class);
        assertThat(connector.apply("delta").getAccessControl()).isNotNull();
        assertThatThrownBy(() -> silt.createCatalog("no_rules", ImmutableMap.of("delta.security", "FILE"))).hasMessageContaining("security.config-file");
    }

    private void assertRefused(Session session, String statement, Object... arguments)
    {
        assertThatThrownBy(() -> execute(session, statement, arguments), "%s in %s: %s", session.getUser(), session.getCatalog().orElseThrow(), statement)
                .as("%s: %s", session.getUser(), statement)
                .hasMessageMatching("(?s).*(Access Denied|is disabled|not supported for table with (row filter|column mask)).*");
    }

    private Session as(String user)
    {
        return Session.builder(in("ruled")).setIdentity(Identity.ofUser(user)).setOriginalIdentity(Identity.ofUser(user)).build();
    }

    private Session in(String catalog)
    {
        return Session.builder(silt.runner().getDefaultSession()).setCatalog(catalog).build();
    }
}
