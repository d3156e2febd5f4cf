package dev.silt.testing.catalog;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.silt.testing.TestingSilt;
import io.trino.Session;
import io.trino.metastore.Column;
import io.trino.metastore.HiveMetastore;
import io.trino.metastore.HiveMetastoreFactory;
import io.trino.metastore.HiveType;
import io.trino.metastore.PrincipalPrivileges;
import io.trino.metastore.Table;
import io.trino.plugin.hive.HivePlugin;
import io.trino.plugin.hive.HiveStorageFormat;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.security.Identity;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_EMPTY;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * What a catalog does that shares its metastore with Hive, Spark and Trino's own connectors.
 */
abstract class MetastoreContract
        extends CatalogContract
{
    private static final Supplier<String> HIVE_CONNECTOR = Suppliers.memoize(() -> {
        TestingSilt.shared().runner().installPlugin(new HivePlugin());
        return "hive";
    });

    private final String hive = newName();

    @BeforeAll
    final void createHiveCatalog()
    {
        silt.runner().createCatalog(hive, HIVE_CONNECTOR.get(), ImmutableMap.<String, String>builder()
                .putAll(Maps.filterKeys(properties(), name -> !name.startsWith("delta.")))
                .put("hive.delta-lake-catalog-name", catalog)
                // Moto keeps no column statistics
                .put("hive.table-statistics-enabled", "false")
                .buildOrThrow());
    }

    @Test
    void anEntryHasWhatSparkLooksFor()
    {
        Path folder = newFolder();
        Table entry = entry(create("WITH (location = '%s/') AS SELECT 1 x", folder));
        assertThat(entry.getTableType()).isEqualTo("EXTERNAL_TABLE");
        assertThat(entry.getOwner()).contains("user");
        assertThat(entry.getParameters()).containsEntry("spark.sql.sources.provider", "DELTA").containsEntry("EXTERNAL", "TRUE").containsKey("trino_query_id");
        assertThat(entry.getStorage().getSerdeParameters()).containsEntry("path", "file://" + folder);
        assertThat(entry.getStorage().getStorageFormat().getSerde()).endsWith("LazySimpleSerDe");
    }

    @Test
    void opensEntriesAsOtherProgramsWriteThem()
    {
        String table = create("WITH (location = '%s') AS SELECT 1 x", newFolder());
        String path = "file:" + folder(table);
        String spark = copy(table, entry -> entry.setParameter("spark.sql.sources.provider", "delta")
                .withStorage(storage -> storage.setLocation(newFolder().toUri() + "-__PLACEHOLDER__").setSerdeParameters(ImmutableMap.of("path", path + "/"))));
        String pathless = copy(table, entry -> entry.withStorage(storage -> storage.setLocation(path).setSerdeParameters(ImmutableMap.of())));
        assertQuery("TABLE %s UNION ALL TABLE %s", spark, pathless).matches("VALUES 1, 1");

        String unreachable = copy(table, entry -> entry.withStorage(storage -> storage.setSerdeParameters(ImmutableMap.of("path", "dbfs:/mnt/orders"))));
        assertFails("TABLE " + unreachable).hasMessageContaining(unreachable).hasMessageContaining("dbfs:///mnt/orders");
        assertThat(execute("SELECT table_name FROM information_schema.columns WHERE table_schema = '%s'", schema).getOnlyColumnAsSet()).contains(spark);
        execute("DROP TABLE " + unreachable);
    }

    @Test
    void aHiveTableIsListedAndRefusedUnlessItIsRedirected()
            throws IOException
    {
        String table = newName();
        createHiveTable(schema, table);
        assertThat(execute("SHOW TABLES").getOnlyColumnAsSet()).contains(table);
        assertFails("TABLE " + table).hasErrorCode(StandardErrorCode.UNSUPPORTED_TABLE_TYPE).hasMessageContaining(table + " is not a Delta Lake table");
        assertFails("DROP TABLE " + table).hasErrorCode(StandardErrorCode.UNSUPPORTED_TABLE_TYPE);
        assertFails("CREATE OR REPLACE TABLE %s (x int)", table).hasErrorCode(TABLE_ALREADY_EXISTS);
        assertThat(execute("SELECT table_name FROM information_schema.columns WHERE table_schema = '%s'", schema).getOnlyColumnAsSet()).doesNotContain(table);

        String redirecting = createCatalog(newName(), ImmutableMap.of("delta.hive-catalog-name", hive));
        assertQuery("SELECT count(x) FROM %s.%s.%s", redirecting, schema, table).matches("VALUES BIGINT '0'");
        assertThat((String) scalar("SHOW CREATE TABLE %s.%s.%s", redirecting, schema, table)).contains(hive, "format = 'TEXTFILE'");
        assertQuery("SELECT origin FROM %s.%s.\"%s$properties\"", redirecting, schema, table).matches("VALUES 'hive'");
        assertThat(rows("SELECT table_name, column_name FROM %s.information_schema.columns WHERE table_schema = '%s'", redirecting, schema)).contains("[%s, x]".formatted(table));
        assertThat(execute(Session.builder(session()).setCatalogSessionProperty(catalog, "hive_catalog_name", hive).build(), "SELECT count(x) FROM " + table).getOnlyValue()).isEqualTo(0L);

        String delta = create("AS SELECT 5 x");
        assertQuery("TABLE %1$s.%3$s.%4$s UNION ALL TABLE %2$s.%3$s.%4$s", redirecting, hive, schema, delta).matches("VALUES 5, 5");
    }

    @Test
    void dropSchemaLeavesAHiveTableAloneEvenIfItIsHidden()
            throws IOException
    {
        String other = newName();
        createSchema(other);
        createHiveTable(other, "m");
        execute("CREATE TABLE %s.a AS SELECT 2 x", other);
        execute("CREATE VIEW %s.z AS SELECT 3 x", other);
        assertFails("DROP SCHEMA %s CASCADE", other).hasErrorCode(StandardErrorCode.UNSUPPORTED_TABLE_TYPE);
        assertQuery("SHOW TABLES FROM " + other).matches("VALUES 'a', 'm', 'z'");

        String hiding = createCatalog(newName(), ImmutableMap.of("delta.hide-non-delta-lake-tables", "true"));
        assertQuery("SHOW TABLES FROM %s.%s", hiding, other).matches("VALUES 'a', 'z'");
        assertFails("DROP SCHEMA %s.%s CASCADE", hiding, other).hasErrorCode(SCHEMA_NOT_EMPTY);
        assertQuery("SHOW TABLES FROM %s.%s", hive, other).matches("VALUES 'm'");
    }

    @Test
    void viewsAreSharedWithTrinosOwnConnectorsAndKeepTheirDefiner()
    {
        String theirs = newName();
        String ours = newName();
        execute("CREATE VIEW %s.%s.%s AS SELECT 1 x", hive, schema, theirs);
        execute("CREATE VIEW %s AS SELECT 2 x", ours);
        execute(Session.builder(session()).setIdentity(Identity.ofUser("admin")).build(), "COMMENT ON VIEW %s IS 'seen'", ours);
        assertQuery("TABLE %s UNION ALL TABLE %s.%s.%s", theirs, hive, schema, ours).matches("VALUES 1, 2");
        assertThat(entry(ours).getOwner()).contains("user");
    }

    @Test
    void aViewThatWasMadeWhenTimestampsHadMillisecondsStillOpens()
    {
        String source = newName();
        String view = newName();
        String row = "SELECT t, ARRAY[t] list FROM (VALUES TIMESTAMP '2020-01-01 00:00:00.%s UTC') v(t)";
        execute("CREATE VIEW %s AS %s", source, row.formatted("123"));
        execute("CREATE VIEW %s.%s.%s AS TABLE %s", hive, schema, view, source);
        execute("DROP VIEW " + source);
        execute("CREATE TABLE %s AS %s", source, row.formatted("123456"));
        assertQuery("TABLE " + view).matches(row.formatted("123456"));
    }

    @Test
    void aSchemasFolderHoldsItsTablesAndGoesOnlyWhenEmpty()
            throws IOException
    {
        String other = newName();
        Path folder = newFolder();
        String create = "CREATE SCHEMA %s WITH (location = 'file://%s/')".formatted(other, folder);
        execute(create);
        assertThat((String) scalar("SHOW CREATE SCHEMA " + other)).contains("'file://" + folder + "'");
        execute("CREATE TABLE %s.t AS SELECT 1 x", other);
        assertThat(folder(other + ".t")).hasParentRaw(folder);
        Path notes = Files.writeString(folder.resolve("notes.txt"), "mine");
        execute("DROP SCHEMA %s CASCADE", other);
        assertThat(folder.toFile().list()).containsExactly("notes.txt");

        Files.delete(notes);
        execute(create);
        execute("DROP SCHEMA " + other);
        assertThat(folder).doesNotExist();
    }

    @Test
    void aTableHasItsPlainNameAsItsFolderOnlyOnRequestAndIfThatIsUnused()
    {
        assertThat(folder(create("AS SELECT 1 x")).getFileName().toString()).matches("t_\\w+-[0-9a-f]{32}");
        String plain = createCatalog(newName(), ImmutableMap.of("delta.unique-table-location", "false"));
        String table = newName();
        execute("CREATE TABLE %s.%s.%s AS SELECT 1 x", plain, schema, table);
        Path folder = folder(table);
        assertThat(folder).hasFileName(table);

        execute("ALTER TABLE %1$s RENAME TO %1$s_old", table);
        execute("CREATE TABLE %s.%s.%s AS SELECT 2 x", plain, schema, table);
        execute("DROP TABLE " + table);
        assertQuery("TABLE %s_old", table).matches("VALUES 1");
        execute("CREATE VIEW %s AS SELECT 3 x", table);
        execute("DROP TABLE %s_old", table);
        assertThat(folder.resolve("_delta_log/00000000000000000000.json")).doesNotExist();
        assertQuery("TABLE " + table).matches("VALUES 3");
    }

    @Test
    void aTableHasNoSecondSpellingThatAccessRulesWouldMiss()
    {
        String table = create("AS SELECT 1 x");
        assertFails("TABLE \"%s \"", table).hasErrorCode(StandardErrorCode.TABLE_NOT_FOUND);
        for (String spelling : ImmutableList.of(schema + " ", "@hive#" + schema)) {
            assertFails("TABLE \"%s\".%s", spelling, table).hasErrorCode(StandardErrorCode.SCHEMA_NOT_FOUND);
            assertFails("CREATE VIEW \"%s\".v AS SELECT 1 x", spelling).hasErrorCode(StandardErrorCode.SCHEMA_NOT_FOUND);
        }
    }

    @Test
    void dropRefusesAFolderThatHoldsAnotherTable()
    {
        String outer = create("AS SELECT 1 x");
        String inner = create("WITH (location = '%s') AS SELECT 2 x", folder(outer).resolve("backup"));
        assertFails("DROP TABLE " + outer).hasMessageContaining("holds another table");
        String wholeSchema = copy(outer, entry -> entry.withStorage(storage -> storage.setSerdeParameters(ImmutableMap.of("path", "file://" + folder(outer).getParent()))));
        assertFails("DROP TABLE " + wholeSchema).hasMessageContaining("holds its whole schema");
        assertQuery("TABLE %s UNION TABLE %s", outer, inner).matches("VALUES 1, 2");
    }

    @Test
    void aCachedEntryNeverMakesDropDeleteAnotherTable()
    {
        String caching = createCatalog(newName(), ImmutableMap.of("hive.metastore-cache-ttl", "1h"));
        String table = create("AS SELECT 1 x");
        String cached = "%s.%s.%s".formatted(caching, schema, table);
        assertQuery("TABLE " + cached).matches("VALUES 1");
        execute("ALTER TABLE %1$s RENAME TO %1$s_old", table);
        execute("CREATE TABLE %s AS SELECT 2 x", table);
        assertQuery("TABLE " + cached).matches("VALUES 1");

        assertFails("DROP TABLE " + cached).hasMessageContaining("not found");

        assertQuery("TABLE %s UNION TABLE %s_old", cached, table).matches("VALUES 1, 2");
    }

    @Test
    void aTableThatLosesItsNameLeavesNoFiles()
    {
        String table = newName();
        Path schemaFolder = folder(create("AS SELECT 1 x")).getParent();
        AtomicBoolean raced = new AtomicBoolean();
        silt.observing(request -> {
            if (request.path().contains(table) && request.path().endsWith("00.json") && !raced.getAndSet(true)) {
                execute("CREATE TABLE %s.%s.%s AS SELECT 'winner' x", rival, schema, table);
            }
        }, () -> assertFails("CREATE TABLE %s AS SELECT 'loser' x", table).hasErrorCode(TABLE_ALREADY_EXISTS));
        assertQuery("TABLE " + table).matches("VALUES 'winner'");
        assertThat(schemaFolder.toFile().list((_, name) -> name.startsWith(table + "-"))).hasSize(1);
    }

    @Test
    void aSchemaGetsTheOwnerThatItsStatementNames()
    {
        String other = newName();
        execute("CREATE SCHEMA %s AUTHORIZATION alice", other);
        // Glue has no owners of databases
        assertThat(metastore().getDatabase(other).orElseThrow().getOwnerName()).contains("glue".equals(properties().get("hive.metastore")) ? "PUBLIC" : "alice");
    }

    protected HiveMetastore metastore()
    {
        return silt.instance(rival, HiveMetastoreFactory.class).createMetastore(Optional.empty());
    }

    protected Table entry(String table)
    {
        return metastore().getTable(schema, table).orElseThrow();
    }

    /**
     * Stores a changed copy of a table's entry under a new name, and returns the name.
     */
    protected String copy(String table, UnaryOperator<Table.Builder> change)
    {
        String name = newName();
        metastore().createTable(change.apply(Table.builder(entry(table)).setTableName(name)).build(), PrincipalPrivileges.NO_PRIVILEGES);
        return name;
    }

    /**
     * It has no rows: Hive's server takes only a file: folder, and Trino's Hive connector lists only a local: one.
     */
    private void createHiveTable(String schemaName, String name)
            throws IOException
    {
        Path folder = Files.createDirectories(newFolder());
        Table.Builder table = Table.builder()
                .setDatabaseName(schemaName)
                .setTableName(name)
                .setOwner(Optional.of("hive"))
                .setTableType("EXTERNAL_TABLE")
                .setParameter("EXTERNAL", "TRUE")
                .setParameter("origin", "hive")
                .setDataColumns(ImmutableList.of(new Column("x", HiveType.HIVE_INT, Optional.empty(), ImmutableMap.of())))
                .withStorage(storage -> storage.setStorageFormat(HiveStorageFormat.TEXTFILE.toStorageFormat()).setLocation("file://" + folder));
        metastore().createTable(table.build(), PrincipalPrivileges.NO_PRIVILEGES);
    }
}
