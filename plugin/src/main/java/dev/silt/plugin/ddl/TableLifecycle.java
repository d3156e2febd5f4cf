package dev.silt.plugin.ddl;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.inject.Inject;
import dev.silt.metadata.commit.CheckpointScheduler;
import dev.silt.metadata.commit.Transactions;
import dev.silt.metadata.log.LogListing;
import dev.silt.metadata.snapshot.SnapshotCache;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.metadata.storage.TableStore;
import dev.silt.plugin.catalog.CatalogTable;
import dev.silt.plugin.catalog.DeltaCatalog;
import dev.silt.plugin.table.TableStores;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_EMPTY;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;

/**
 * Brings tables and schemas into the catalog, and takes them out.
 */
public final class TableLifecycle
{
    private final DeltaCatalog catalog;
    private final TableStores stores;
    private final SnapshotCache snapshots;
    private final CheckpointScheduler checkpoints;
    private final Transactions transactions;

    @Inject
    public TableLifecycle(DeltaCatalog catalog, TableStores stores, SnapshotCache snapshots, CheckpointScheduler checkpoints, Transactions transactions)
    {
        this.catalog = catalog;
        this.stores = stores;
        this.snapshots = snapshots;
        this.checkpoints = checkpoints;
        this.transactions = transactions;
    }

    /**
     * Finds the place for a new table, before any file is written.
     */
    public CatalogTable plan(ConnectorSession session, ConnectorTableMetadata metadata)
    {
        CatalogTable table = catalog.planTable(session, metadata.getTable(), TableProperties.location(metadata.getProperties(), INVALID_TABLE_PROPERTY));
        TableStore store = stores.open(session, table);
        if (table.ownership() == CatalogTable.Ownership.EXTERNAL && LogListing.covering(store, OptionalLong.empty()).latestVersion() >= 0) {
            throw store.error(NOT_SUPPORTED, "there is already a table at %s; call system.register_table to use it, or choose another location".formatted(table.root()));
        }
        return table;
    }

    /**
     * Gives a table its name once its log exists.
     */
    public void publish(ConnectorSession session, CatalogTable table)
    {
        // A table that loses its name is deleted, and a checksum that came later would bring its folder back
        checkpoints.await(table.root());
        catalog.publish(session, table);
    }

    public void register(ConnectorSession session, SchemaTableName name, TableRoot root)
    {
        CatalogTable table = catalog.planTable(session, name, Optional.of(root));
        if (catalog.listRelations(session, name.getSchemaName()).containsKey(name)) {
            throw new TrinoException(TABLE_ALREADY_EXISTS, "Table already exists: " + name);
        }
        // Refuses a location that holds no readable table
        snapshots.latest(stores.open(session, table));
        catalog.register(session, table);
    }

    public void unregister(ConnectorSession session, SchemaTableName name)
    {
        CatalogTable table = catalog.findTable(session, name).orElseThrow(() -> new TableNotFoundException(name));
        catalog.unregister(session, table);
        snapshots.invalidate(table.root());
    }

    public void drop(ConnectorSession session, CatalogTable table)
    {
        transactions.betweenCommits(table.root(), () -> {
            checkpoints.await(table.root());
            catalog.dropTable(session, table);
            snapshots.invalidate(table.root());
        });
    }

    public void dropSchema(ConnectorSession session, String schema, boolean cascade)
    {
        Map<SchemaTableName, RelationType> relations = catalog.listRelations(session, schema);
        if (!cascade && !relations.isEmpty()) {
            throw new TrinoException(SCHEMA_NOT_EMPTY, "Cannot drop non-empty schema '%s'".formatted(schema));
        }
        Set<SchemaTableName> views = Maps.filterValues(relations, RelationType.VIEW::equals).keySet();
        // Nothing is dropped if one of them is not a Delta table
        List<CatalogTable> tables = Sets.difference(relations.keySet(), views).stream().flatMap(name -> catalog.findTable(session, name).stream()).toList();
        views.forEach(name -> catalog.dropView(session, name));
        tables.forEach(table -> drop(session, table));
        catalog.dropSchema(session, schema);
    }
}
