package dev.silt.testing.ddl;

import com.google.common.collect.ImmutableMap;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.silt.plugin.SiltPlugin;
import dev.silt.testing.Scratch;
import io.airlift.log.Logging;
import io.trino.Session;
import io.trino.plugin.tpch.TpchPlugin;
import io.trino.testing.BaseConnectorTest;
import io.trino.testing.DistributedQueryRunner;
import io.trino.testing.MaterializedResult;
import io.trino.testing.QueryRunner;
import io.trino.testing.TestingConnectorBehavior;
import io.trino.testing.sql.TestTable;
import org.junit.jupiter.api.Test;

import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalInt;

import static io.trino.testing.TestingSession.testSessionBuilder;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Trino's own tests of a connector, on a coordinator and two workers.
 */
final class TestSiltConnectorTest
        extends BaseConnectorTest
{
    private static final int MAX_NAME_LENGTH = 200;

    @Override
    protected QueryRunner createQueryRunner()
            throws Exception
    {
        Path warehouse = Scratch.newFolder("warehouse");
        closeAfterClass(() -> MoreFiles.deleteRecursively(warehouse, RecursiveDeleteOption.ALLOW_INSECURE));
        Logging.initialize().setRootLevel(io.airlift.log.Level.WARN);
        QueryRunner runner = DistributedQueryRunner.builder(testSessionBuilder().setCatalog("delta").setSchema("tpch").build()).build();
        runner.installPlugin(new TpchPlugin());
        runner.createCatalog("tpch", "tpch");
        runner.installPlugin(new SiltPlugin());
        runner.createCatalog("delta", "silt", ImmutableMap.of(
                "delta.warehouse", "file://" + warehouse,
                "delta.deletion-vectors-enabled", "true",
                "fs.local.enabled", "true",
                "local.location", "/"));
        runner.execute("CREATE SCHEMA tpch");
        io.trino.testing.QueryAssertions.copyTpchTables(runner, "tpch", "tiny", REQUIRED_TPCH_TABLES);
        return runner;
    }

    @Override
    protected boolean hasBehavior(TestingConnectorBehavior behavior)
    {
        return switch (behavior) {
            case SUPPORTS_CREATE_OR_REPLACE_TABLE, SUPPORTS_REPORTING_WRITTEN_BYTES -> true;
            // A schema's name is that of its folder, and an object store cannot move a folder in one step
            case SUPPORTS_RENAME_SCHEMA -> false;
            // Delta has no materialized views
            case SUPPORTS_CREATE_MATERIALIZED_VIEW -> false;
            // These mean that the engine drops its own operator. Silt skips files by them, and leaves the rows to the engine.
            case SUPPORTS_PREDICATE_PUSHDOWN, SUPPORTS_LIMIT_PUSHDOWN, SUPPORTS_TOPN_PUSHDOWN, SUPPORTS_AGGREGATION_PUSHDOWN -> false;
            default -> super.hasBehavior(behavior);
        };
    }

    @Override
    protected TestTable createTableWithDefaultColumns()
    {
        return newTrinoTable("defaults", """
                (col_required bigint NOT NULL, col_nullable bigint, col_default bigint DEFAULT 43, col_nonnull_default bigint DEFAULT 42 NOT NULL, col_required2 bigint NOT NULL)""");
    }

    @Override
    protected Optional<DataMappingTestSetup> filterDataMappingSmokeTestData(DataMappingTestSetup setup)
    {
        // Delta has no type for a time of day
        return Optional.of(setup.getTrinoTypeName().matches("time(\\(\\d\\))?") ? setup.asUnsupported() : setup);
    }

    @Override
    protected Optional<SetColumnTypeSetup> filterSetColumnTypesDataProvider(SetColumnTypeSetup setup)
    {
        return switch (setup.sourceColumnType() + " -> " + setup.newColumnType()) {
            case "bigint -> integer", "bigint -> smallint", "bigint -> tinyint", "decimal(5,3) -> decimal(5,2)", "timestamp(6) -> timestamp(3)",
                 "varchar(100) -> varchar(50)", "char(25) -> char(20)", "varchar -> char(20)",
                 // These would discard a field's values, which takes DROP COLUMN
                 "row(x integer) -> row(\"y\" integer)", "row(x integer, y integer) -> row(\"x\" integer, \"z\" integer)",
                 "row(x integer, y integer) -> row(\"x\" integer)" -> Optional.of(setup.asUnsupported());
            // Delta stores the instant, and not its zone
            case "timestamp(3) with time zone -> timestamp(6) with time zone" -> Optional.of(setup.withNewValueLiteral("TIMESTAMP '2020-02-12 14:03:00.123000 UTC'"));
            default -> Optional.of(setup);
        };
    }

    @Override
    protected Optional<SetColumnTypeSetup> filterSetFieldTypesDataProvider(SetColumnTypeSetup setup)
    {
        return filterSetColumnTypesDataProvider(setup);
    }

    @Override
    protected void verifySetColumnTypeFailurePermissible(Throwable failure)
    {
        assertThat(failure).hasMessageContaining("cannot change the type of column");
    }

    @Override
    protected void verifySetFieldTypeFailurePermissible(Throwable failure)
    {
        verifySetColumnTypeFailurePermissible(failure);
    }

    @Override
    protected void verifyAddNotNullColumnToNonEmptyTableFailurePermissible(Throwable failure)
    {
        assertThat(failure).hasMessageContaining("cannot be added with NOT NULL");
    }

    @Override
    protected void verifyVersionedQueryFailurePermissible(Exception failure)
    {
        assertThat(failure).hasMessageStartingWith("Delta table tpch.nation:").hasMessageContaining("version");
    }

    @Override
    protected void verifyConcurrentUpdateFailurePermissible(Exception failure)
    {
        assertThat(failure).hasMessageContaining("the concurrent commit of version");
    }

    @Override
    protected void verifyConcurrentAddColumnFailurePermissible(Exception failure)
    {
        assertThat(failure).hasMessageContaining("changed the table's schema or properties");
    }

    @Override
    protected String errorMessageForInsertIntoNotNullColumn(String column)
    {
        return "NULL value not allowed for NOT NULL column: " + column;
    }

    @Override
    protected OptionalInt maxSchemaNameLength()
    {
        return OptionalInt.of(MAX_NAME_LENGTH);
    }

    @Override
    protected void verifySchemaNameLengthFailurePermissible(Throwable failure)
    {
        assertThat(failure).hasMessageContaining("A name may take at most 200 bytes");
    }

    @Override
    protected OptionalInt maxTableNameLength()
    {
        return OptionalInt.of(MAX_NAME_LENGTH);
    }

    @Override
    protected void verifyTableNameLengthFailurePermissible(Throwable failure)
    {
        verifySchemaNameLengthFailurePermissible(failure);
    }

    @Override
    protected Session withoutSmallFileThreshold(Session session)
    {
        return Session.builder(session).setCatalogSessionProperty("delta", "parquet_small_file_threshold", "0B").build();
    }

    @Override
    protected Session sessionWithProjectionPushdownDisabled(Session session)
    {
        return Session.builder(session).setSystemProperty("allow_pushdown_into_connectors", "false").build();
    }

    // Delta's strings have no length
    @Override
    protected MaterializedResult getDescribeOrdersResult()
    {
        return computeActual("""
                SELECT column_name, regexp_replace(data_type, '\\(\\d+\\)'), VARCHAR '', VARCHAR '' FROM tpch.information_schema.columns
                WHERE table_schema = 'tiny' AND table_name = 'orders' ORDER BY ordinal_position""");
    }

    @Test
    @Override
    public void testShowCreateTable()
    {
        assertThat(computeScalar("SHOW CREATE TABLE region")).isEqualTo("""
                CREATE TABLE delta.tpch.region (
                   regionkey bigint,
                   name varchar,
                   comment varchar
                )
                WITH (
                   deletion_vectors_enabled = true
                )""");
    }

    // A char is stored as a string, without its padding
    @Test
    @Override
    public void testCharVarcharComparison()
    {
        try (TestTable table = newTrinoTable("char", "(k, v) AS VALUES (3, CAST('   ' AS char(3))), (6, CAST('x  ' AS char(3)))")) {
            assertQuery("SELECT k, v FROM " + table.getName() + " WHERE v IN ('', 'x')", "VALUES (3, ''), (6, 'x')");
            assertQueryReturnsEmptyResult("SELECT k FROM " + table.getName() + " WHERE v = 'x '");
        }
    }

    // Delta forbids fields whose names are the same, letter case aside
    @Test
    @Override
    public void testDropRowFieldWhenDuplicates()
    {
        assertThatThrownBy(super::testDropRowFieldWhenDuplicates).hasMessageContaining("two fields named a");
    }

    @Test
    @Override
    public void testDropAmbiguousRowFieldCaseSensitivity()
    {
        assertThatThrownBy(super::testDropAmbiguousRowFieldCaseSensitivity).hasMessageContaining("two fields named some_field");
    }

    // Trino's client cannot receive a map whose keys are rows, so these read its entries
    @Test
    @Override
    public void testSetFieldMapKeyType()
    {
        assertKeyIsWidened("%s", "col.key.field", "col");
    }

    @Test
    @Override
    public void testSetNestedFieldMapKeyType()
    {
        assertKeyIsWidened("ARRAY[%s]", "col.element.key.field", "col[1]");
    }

    private void assertKeyIsWidened(String value, String field, String map)
    {
        try (TestTable table = newTrinoTable("key", "AS SELECT " + value.formatted("map(ARRAY[CAST(row(1) AS row(field integer))], ARRAY[2])") + " col")) {
            assertUpdate("ALTER TABLE %s ALTER COLUMN %s SET DATA TYPE bigint".formatted(table.getName(), field));
            assertThat(query("SELECT map_keys(%1$s)[1].field, map_values(%1$s)[1] FROM %2$s".formatted(map, table.getName()))).matches("VALUES (BIGINT '1', 2)");
        }
    }
}
