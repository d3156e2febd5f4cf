package dev.silt.plugin.statistics;

import com.google.inject.Inject;
import dev.silt.metadata.snapshot.SnapshotCache;
import dev.silt.plugin.catalog.CatalogTable;
import dev.silt.plugin.catalog.DeltaCatalog;
import dev.silt.plugin.procedure.Calls;
import dev.silt.plugin.table.TableAccess;
import dev.silt.plugin.table.TableStores;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import io.trino.spi.procedure.Procedure;
import jakarta.annotation.Nullable;

/**
 * {@code system.drop_extended_stats} and {@code system.flush_metadata_cache}.
 */
public record CacheProcedures(DeltaCatalog catalog, TableStores stores, SnapshotCache snapshots, StatisticsStore statistics)
{
    @Inject
    public CacheProcedures {}

    Procedure dropExtendedStats()
    {
        return Calls.procedure("drop_extended_stats", this, "drop", Calls.SCHEMA, Calls.TABLE);
    }

    Procedure flushMetadataCache()
    {
        return Calls.procedure("flush_metadata_cache", this, "flush", optional(Calls.SCHEMA), optional(Calls.TABLE));
    }

    public void drop(ConnectorSession session, ConnectorAccessControl accessControl, String schema, String table)
    {
        SchemaTableName name = Calls.name("", schema, table);
        new TableAccess(accessControl, name).checkCanInsert();
        Calls.inPlugin(() -> statistics.drop(stores.open(session, catalog.findTable(session, name).orElseThrow(() -> new TableNotFoundException(name)))));
    }

    /**
     * It changes and shows nothing, not even whether the table exists, so it needs no right on the table.
     */
    public void flush(ConnectorSession session, @Nullable String schema, @Nullable String table)
    {
        if (schema == null && table == null) {
            catalog.forgetAll();
            snapshots.invalidateAll();
            statistics.forgetAll();
            return;
        }
        SchemaTableName name = Calls.name("", schema, table);
        catalog.forget(name);
        Calls.inPlugin(() -> catalog.findTable(session, name).map(CatalogTable::root).ifPresent(root -> {
            snapshots.invalidate(root);
            statistics.forget(root);
        }));
    }

    private static Procedure.Argument optional(Procedure.Argument argument)
    {
        return new Procedure.Argument(argument.getName(), argument.getType(), false, null);
    }
}
