package dev.silt.plugin.statistics;

import com.google.common.collect.ImmutableList;
import com.google.inject.Inject;
import dev.silt.metadata.snapshot.SnapshotCache;
import dev.silt.metadata.storage.TableStore;
import dev.silt.plugin.catalog.CatalogTable;
import dev.silt.plugin.catalog.DeltaCatalog;
import dev.silt.plugin.table.TableAccess;
import dev.silt.plugin.table.TableStores;
import io.trino.spi.TrinoException;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import io.trino.spi.procedure.Procedure;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

import static com.google.common.base.Strings.isNullOrEmpty;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * {@code system.drop_extended_stats} and {@code system.flush_metadata_cache}.
 */
public record CacheProcedures(DeltaCatalog catalog, TableStores stores, SnapshotCache snapshots, StatisticsStore statistics)
{
    @Inject
    public CacheProcedures {}

    Procedure dropExtendedStats()
    {
        return new Procedure(
                "system",
                "drop_extended_stats",
                ImmutableList.of(new Procedure.Argument("SCHEMA_NAME", VARCHAR), new Procedure.Argument("TABLE_NAME", VARCHAR)),
                method("drop", ConnectorSession.class, ConnectorAccessControl.class, String.class, String.class));
    }

    Procedure flushMetadataCache()
    {
        return new Procedure(
                "system",
                "flush_metadata_cache",
                ImmutableList.of(new Procedure.Argument("SCHEMA_NAME", VARCHAR, false, null), new Procedure.Argument("TABLE_NAME", VARCHAR, false, null)),
                method("flush", ConnectorSession.class, String.class, String.class));
    }

    public void drop(ConnectorSession session, ConnectorAccessControl accessControl, String schema, String table)
    {
        SchemaTableName name = name(schema, table);
        new TableAccess(accessControl, name).checkCanInsert();
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            TableStore store = stores.open(session, catalog.findTable(session, name).orElseThrow(() -> new TableNotFoundException(name)));
            statistics.drop(store);
        }
    }

    /**
     * It changes and shows nothing, not even whether the table exists, so it needs no right on the table.
     */
    public void flush(ConnectorSession session, String schema, String table)
    {
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            if (schema == null && table == null) {
                snapshots.invalidateAll();
                statistics.forgetAll();
                return;
            }
            SchemaTableName name = name(schema, table);
            catalog.forget(name);
            catalog.findTable(session, name).map(CatalogTable::root).ifPresent(root -> {
                snapshots.invalidate(root);
                statistics.forget(root);
            });
        }
    }

    private MethodHandle method(String name, Class<?>... parameters)
    {
        try {
            return MethodHandles.lookup().bind(this, name, MethodType.methodType(void.class, parameters));
        }
        catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    private static SchemaTableName name(String schema, String table)
    {
        if (isNullOrEmpty(schema) || isNullOrEmpty(table)) {
            throw new TrinoException(INVALID_PROCEDURE_ARGUMENT, "schema_name and table_name must both be given, and cannot be null or empty");
        }
        return new SchemaTableName(schema, table);
    }
}
