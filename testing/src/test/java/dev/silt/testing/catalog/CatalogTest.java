package dev.silt.testing.catalog;

import com.google.common.collect.ImmutableMap;
import dev.silt.testing.SqlTest;
import io.trino.Session;
import io.trino.filesystem.Location;
import io.trino.sql.query.QueryAssertions;
import io.trino.testing.MaterializedResult;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestInstance.Lifecycle;

import java.nio.file.Path;
import java.util.Map;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Sends SQL to a catalog of its own on the shared server, and has a rival on the same service that shares nothing else with it.
 */
@TestInstance(Lifecycle.PER_CLASS)
public abstract class CatalogTest
        extends SqlTest
{
    protected final String catalog = newName();
    protected final String rival = newName();
    protected final String schema = newName();

    private Map<String, String> properties;

    /**
     * The properties that choose the catalog. It is called once, and may start a server.
     */
    protected abstract Map<String, String> catalogProperties()
            throws Exception;

    @BeforeAll
    final void createCatalogs()
            throws Exception
    {
        properties = ImmutableMap.<String, String>builder()
                .put("delta.register-table-procedure.enabled", "true")
                .put("fs.local.enabled", "true")
                .put("local.location", "/")
                .putAll(catalogProperties())
                .buildKeepingLast();
        createCatalog(catalog, ImmutableMap.of());
        createCatalog(rival, ImmutableMap.of());
        createSchema(schema);
    }

    protected final String createCatalog(String name, Map<String, String> overrides)
    {
        silt.runner().createCatalog(name, "silt", ImmutableMap.<String, String>builder().putAll(properties).putAll(overrides).buildKeepingLast());
        return name;
    }

    protected final Map<String, String> properties()
    {
        return properties;
    }

    /**
     * Creates a schema in which a table needs no location.
     */
    protected void createSchema(String name)
    {
        execute("CREATE SCHEMA " + name);
    }

    protected final Session session()
    {
        return Session.builder(silt.runner().getDefaultSession()).setCatalog(catalog).setSchema(schema).build();
    }

    @Override
    protected MaterializedResult execute(String sql, Object... arguments)
    {
        return execute(session(), sql, arguments);
    }

    @Override
    protected QueryAssertions.QueryAssert assertQuery(String sql, Object... arguments)
    {
        return assertThat(new QueryAssertions(silt.runner()).query(session(), sql.formatted(arguments))).skippingTypesCheck();
    }

    @Override
    protected String register(Path folder)
    {
        String table = newName();
        execute("CALL system.register_table('%s', '%s', 'file://%s')", schema, table, folder);
        return table;
    }

    /**
     * The folder of an unpartitioned table that has rows.
     */
    @Override
    protected Path folder(String table)
    {
        return Path.of("/" + Location.of((String) scalar("SELECT min(\"$path\") FROM " + table)).path()).getParent();
    }

    /**
     * A folder that does not exist yet, outside any warehouse.
     */
    protected final Path newFolder()
    {
        return silt.warehouse().resolveSibling("elsewhere").resolve(newName());
    }
}
