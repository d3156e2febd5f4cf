package dev.silt.plugin.table;

import com.google.common.collect.Maps;
import com.google.inject.Inject;
import dev.silt.metadata.log.NoLogException;
import dev.silt.metadata.schema.DeltaTypes;
import dev.silt.metadata.schema.TableSchema;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.snapshot.SnapshotCache;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.plugin.catalog.CatalogTable;
import dev.silt.plugin.catalog.DeltaCatalog;
import dev.silt.split.ReadLog;
import dev.silt.split.Scan;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTableVersion;
import io.trino.spi.connector.PointerType;
import io.trino.spi.connector.SchemaTableName;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The tables that one transaction has opened. It sees one version of each, however often it asks.
 */
public final class TransactionTables
{
    private final DeltaCatalog catalog;
    private final TableStores stores;
    private final SnapshotCache snapshots;

    private final Map<SchemaTableName, Optional<ConnectorTableHandle>> handles = new ConcurrentHashMap<>();
    private final Map<TableRoot, Snapshot> latest = new ConcurrentHashMap<>();
    private final Map<Version, Pinned> pinned = new ConcurrentHashMap<>();
    private final Set<TableRoot> writeTargets = ConcurrentHashMap.newKeySet();
    private final List<Runnable> endActions = new ArrayList<>();
    private final FinalStep finalStep = new FinalStep();
    private boolean ended;

    private record Version(TableRoot root, long version) {}

    private record Pinned(Snapshot snapshot, ReadLog readLog) {}

    @Inject
    public TransactionTables(DeltaCatalog catalog, TableStores stores, SnapshotCache snapshots)
    {
        this.catalog = catalog;
        this.stores = stores;
        this.snapshots = snapshots;
    }

    /**
     * The latest version. A table that cannot be loaded gives a {@link BrokenTableHandle}.
     */
    public Optional<ConnectorTableHandle> find(ConnectorSession session, SchemaTableName name)
    {
        // Not computeIfAbsent, which would make loads of different tables wait for each other
        Optional<ConnectorTableHandle> handle = handles.getOrDefault(name, Optional.empty());
        if (handle.isEmpty()) {
            handle = catalog.findTable(session, name).flatMap(table -> load(session, table));
            handles.put(name, handle);
        }
        return handle;
    }

    /**
     * A numbered version needs nothing of the latest, and is the way back when that cannot be read.
     */
    public SiltTableHandle asOf(ConnectorSession session, ConnectorTableHandle latestHandle, ConnectorTableVersion version)
    {
        if (latestHandle instanceof BrokenTableHandle broken && version.getPointerType() == PointerType.TARGET_ID && DeltaTypes.INTEGERS.contains(version.getVersionType())) {
            return pin(broken.table(), snapshots.at(stores.open(session, broken.table()), (long) version.getVersion()));
        }
        return atVersion(session, SiltTableHandle.from(latestHandle), TimeTravel.version(session, open(session, latestHandle), version));
    }

    public SiltTableHandle atVersion(ConnectorSession session, SiltTableHandle handle, long version)
    {
        Pinned known = pinned.get(new Version(handle.table().root(), version));
        return pin(handle.table(), known == null ? snapshots.at(stores.open(session, handle.table()), version) : known.snapshot());
    }

    public OpenTable open(ConnectorSession session, ConnectorTableHandle connectorHandle)
    {
        SiltTableHandle handle = SiltTableHandle.from(connectorHandle);
        Pinned table = pinned.get(new Version(handle.table().root(), handle.version()));
        return new OpenTable(stores.open(session, handle.table()), table.snapshot(), table.readLog());
    }

    /**
     * Of each version of a table that has been opened.
     */
    public List<TableSchema> openSchemas(SchemaTableName name)
    {
        return handles.getOrDefault(name, Optional.empty()).stream()
                .flatMap(handle -> Maps.filterKeys(pinned, version -> version.root().equals(BrokenTableHandle.entryOf(handle).root())).values().stream())
                .map(table -> table.snapshot().schema())
                .toList();
    }

    /**
     * Lets the transaction see a change that it made itself.
     */
    public void forget(CatalogTable table)
    {
        handles.remove(table.name());
        latest.remove(table.root());
    }

    public void markWriteTarget(SiltTableHandle handle)
    {
        writeTargets.add(handle.table().root());
    }

    public boolean isWriteTarget(SiltTableHandle handle)
    {
        return writeTargets.contains(handle.table().root());
    }

    public FinalStep finalStep()
    {
        return finalStep;
    }

    /**
     * Runs the action when the transaction ends, or now if it was cancelled meanwhile.
     */
    public synchronized void onEnd(Runnable action)
    {
        endActions.add(action);
        if (ended) {
            end();
        }
    }

    synchronized void end()
    {
        ended = true;
        endActions.forEach(Runnable::run);
        endActions.clear();
    }

    /**
     * As {@link #find}, for a table that need not be in the catalog.
     */
    public Optional<ConnectorTableHandle> load(ConnectorSession session, CatalogTable table)
    {
        try {
            Snapshot snapshot = latest.get(table.root());
            if (snapshot == null) {
                snapshot = latest.merge(table.root(), snapshots.latest(stores.open(session, table)), (first, _) -> first);
            }
            return Optional.of(pin(table, snapshot));
        }
        catch (TrinoException e) {
            if (e instanceof NoLogException && table.ownership() == CatalogTable.Ownership.IMPLIED) {
                catalog.forget(table.name());
                return Optional.empty();
            }
            return Optional.of(new BrokenTableHandle(table, e));
        }
    }

    private SiltTableHandle pin(CatalogTable table, Snapshot snapshot)
    {
        pinned.putIfAbsent(new Version(table.root(), snapshot.version()), new Pinned(snapshot, new ReadLog()));
        return new SiltTableHandle(table, snapshot.version(), Scan.all(snapshot.schema().mapping()), false);
    }
}
