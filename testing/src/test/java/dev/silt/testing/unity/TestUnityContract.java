package dev.silt.testing.unity;

import com.sun.net.httpserver.HttpServer;
import dev.silt.testing.LogFixture;
import dev.silt.testing.catalog.CatalogContract;
import io.trino.spi.StandardErrorCode;
import org.junit.jupiter.api.Test;

import java.nio.file.Path;
import java.util.Map;

import static org.assertj.core.api.Assertions.assertThat;

final class TestUnityContract
        extends CatalogContract
{
    private final UnityServer unity = UnityServer.shared();
    // The server has no unique key on table names, so only requests that it takes in turn have one winner
    private final HttpServer queue = Http.serve(this::inTurn);

    @Override
    protected Map<String, String> catalogProperties()
    {
        return unity.catalogProperties(Http.url(queue));
    }

    private synchronized Http.Answer inTurn(Http.Call call)
    {
        return call.sendTo(unity.url());
    }

    @Override
    protected boolean has(Ability ability)
    {
        return ability == Ability.RENAME_TABLE;
    }

    /**
     * The server deletes them after a delay of its own, so Silt must not.
     */
    @Test
    @Override
    protected void dropDeletesAManagedTablesFiles()
    {
        String table = create("AS SELECT 1 x");
        Path folder = folder(table);
        assertFails("CALL system.unregister_table('%s', '%s')", schema, table).hasMessageContaining("would delete its files");
        execute("DROP TABLE " + table);
        assertFails("TABLE " + table).hasErrorCode(StandardErrorCode.TABLE_NOT_FOUND);
        assertThat(new LogFixture(folder).commitFile(0)).exists();
    }
}
