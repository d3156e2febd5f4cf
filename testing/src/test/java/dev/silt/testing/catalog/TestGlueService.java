package dev.silt.testing.catalog;

import com.google.common.collect.ImmutableMap;
import dev.silt.plugin.catalog.DeltaCatalog;
import dev.silt.testing.SqlTest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Paging, retries and refusals as Glue's API describes them.
 */
final class TestGlueService
        extends CatalogTest
{
    private static final GlueProxy.Fault LOST_REPLY = new GlueProxy.Fault(500, "InternalServiceException", true);

    private GlueProxy proxy;

    @Override
    protected Map<String, String> catalogProperties()
            throws IOException, InterruptedException
    {
        proxy = new GlueProxy(GlueServer.shared().endpoint());
        return ImmutableMap.<String, String>builder()
                .putAll(GlueServer.shared().catalogProperties())
                .put("hive.metastore.glue.endpoint-url", proxy.endpoint())
                .put("hive.metastore.glue.default-warehouse-dir", "file://" + newFolder())
                .buildKeepingLast();
    }

    @AfterEach
    void everyFaultHappened()
    {
        assertThat(proxy.pendingFaults()).isEmpty();
    }

    @AfterAll
    void stop()
    {
        if (proxy != null) {
            proxy.close();
        }
    }

    @Test
    void listingsFollowEveryPageAndOutlastThrottling()
    {
        List<String> names = Stream.generate(SqlTest::newName).limit(5).toList();
        for (String name : names) {
            createSchema(name);
            execute("CREATE VIEW %s AS SELECT 1 x", name);
        }
        proxy.failOnce("GetTables", new GlueProxy.Fault(400, "ThrottlingException", false));
        assertThat(execute("SHOW TABLES").getOnlyColumnAsSet()).containsAll(names);
        assertThat(execute("SHOW SCHEMAS").getOnlyColumnAsSet()).containsAll(names);
    }

    @Test
    void aLostReplyFailsNoStatement()
    {
        proxy.failOnce("CreateTable", LOST_REPLY);
        String table = create("AS SELECT 1 x");
        Path folder = folder(table);
        proxy.failOnce("DeleteTable", LOST_REPLY);
        execute("ALTER TABLE %1$s RENAME TO %1$s_b", table);
        assertQuery("TABLE %s_b", table).matches("VALUES 1");
        proxy.failOnce("CreateTable", LOST_REPLY);
        execute("ALTER TABLE %1$s_b RENAME TO %1$s_c", table);
        assertQuery("SHOW TABLES LIKE '%s%%'", table).matches("VALUES '%s_c'".formatted(table));
        proxy.failOnce("DeleteTable", LOST_REPLY);
        execute("DROP TABLE %s_c", table);
        assertThat(folder).doesNotExist();
    }

    @Test
    void aRefusedTableLeavesNoFilesAndOneInDoubtKeepsThem()
    {
        File schemaFolder = folder(create("AS SELECT 1 x")).getParent().toFile();
        proxy.failOnce("CreateTable", new GlueProxy.Fault(400, "AccessDeniedException", false));
        assertFails("CREATE TABLE refused AS SELECT 1 x").hasMessageContaining("AccessDeniedException").hasMessageNotContaining("glue-secret");
        assertThat(schemaFolder.list()).noneMatch(name -> name.startsWith("refused"));

        proxy.failOnce("CreateTable", new GlueProxy.Fault(400, "OperationTimeoutException", true));
        assertFails("CREATE TABLE doubted AS SELECT 2 x").hasMessageContaining("OperationTimeoutException");
        assertQuery("TABLE doubted").matches("VALUES 2");
    }

    @Test
    void aSchemaWhoseTablesMayNotBeListedIsNotDropped()
    {
        String other = newName();
        createSchema(other);
        execute("CREATE TABLE %s.t AS SELECT 1 x", other);
        proxy.failOnce("GetTables", new GlueProxy.Fault(400, "AccessDeniedException", false));
        assertThatThrownBy(() -> silt.instance(catalog, DeltaCatalog.class).dropSchema(session().toConnectorSession(), other)).hasMessageContaining("AccessDeniedException");
        assertQuery("TABLE %s.t", other).matches("VALUES 1");
    }

    @Test
    void aSchemaWithNoLocationNeedsOneOfEachTable()
            throws IOException, InterruptedException
    {
        String plain = newName();
        silt.runner().createCatalog(plain, "silt", GlueServer.shared().catalogProperties());
        execute("CREATE SCHEMA %1$s.%1$s", plain);
        assertFails("CREATE TABLE %1$s.%1$s.t (x int)", plain).hasErrorCode(NOT_SUPPORTED).hasMessageContaining("either for the table or the schema");
        execute("DROP SCHEMA %1$s.%1$s", plain);
    }
}
