package dev.silt.testing.unity;

import dev.silt.metadata.commit.CheckpointScheduler;
import dev.silt.testing.catalog.CatalogTest;
import org.junit.jupiter.api.AfterAll;

import java.util.Map;

/**
 * Has {@code catalog} behind a proxy, and {@code rival} straight on the server.
 */
abstract class UnityTest
        extends CatalogTest
{
    final UnityServer unity = UnityServer.shared();
    final UnityProxy proxy = new UnityProxy();

    @Override
    protected Map<String, String> catalogProperties()
    {
        return unity.catalogProperties(proxy.url());
    }

    @AfterAll
    final void stopProxy()
    {
        awaitUpkeep();
        proxy.close();
    }

    final void awaitUpkeep()
    {
        silt.instance(catalog, CheckpointScheduler.class).awaitAll();
        silt.instance(rival, CheckpointScheduler.class).awaitAll();
    }

    final String in(String server, String table)
    {
        return String.join(".", server, schema, table);
    }

    final String fullName(String table)
    {
        return in(UnityServer.CATALOG, table);
    }
}
