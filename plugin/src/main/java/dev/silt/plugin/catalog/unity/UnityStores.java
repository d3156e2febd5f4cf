package dev.silt.plugin.catalog.unity;

import com.google.inject.Inject;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.snapshot.SnapshotCache;
import dev.silt.metadata.storage.LogOwner;
import dev.silt.metadata.storage.TableStore;
import dev.silt.plugin.catalog.CatalogTable;
import dev.silt.plugin.catalog.StoreOpener;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.spi.security.ConnectorIdentity;

import java.util.Optional;

/**
 * Opens a table with the credentials that Unity Catalog vends for it, and with the catalog as the owner of a catalog-managed log.
 */
final class UnityStores
        implements StoreOpener
{
    private final UnityClient client;
    private final DeltaApi api;
    private final CredentialVendor vendor;
    private final SnapshotCache snapshots;
    private final boolean vending;

    @Inject
    UnityStores(UnityClient client, DeltaApi api, CredentialVendor vendor, SnapshotCache snapshots, UnityConfig config)
    {
        this.client = client;
        this.api = api;
        this.vendor = vendor;
        this.snapshots = snapshots;
        this.vending = config.isVendedCredentialsEnabled();
    }

    @Override
    public TableStore open(TrinoFileSystemFactory fileSystems, ConnectorIdentity identity, CatalogTable entry)
    {
        Optional<UnityTable> table = UnityTable.of(entry);
        TrinoFileSystem fileSystem = vending && !entry.root().isLocal()
                ? new VendedFileSystem(fileSystems, identity, (location, write) -> vendor.grant(entry, table, location, write))
                : fileSystems.create(identity);
        Optional<LogOwner> owner = table.flatMap(known -> switch (known.kind()) {
            case PLAIN, PLANNED -> Optional.empty();
            case STAGED -> Optional.of(new StagedLog(new TableStore(fileSystem, entry.root(), entry.label()), known));
            case CATALOG_MANAGED -> Optional.of(new UnityLog(client, api, known, version -> metadataAt(open(fileSystems, identity, entry), version)));
        });
        return new TableStore(fileSystem, entry.root(), entry.label(), owner);
    }

    private Metadata metadataAt(TableStore store, long version)
    {
        Snapshot latest = snapshots.latest(store);
        return (latest.version() == version ? latest : snapshots.at(store, version)).definition().metadata();
    }
}
