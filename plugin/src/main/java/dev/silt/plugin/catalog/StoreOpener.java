package dev.silt.plugin.catalog;

import dev.silt.metadata.storage.TableStore;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.spi.security.ConnectorIdentity;

/**
 * Gives a table the credentials, and the owner of its log, that its catalog has for it. Workers call it too.
 */
public interface StoreOpener
{
    /**
     * For catalogs that only keep names.
     */
    StoreOpener DIRECT = (fileSystems, identity, table) -> new TableStore(fileSystems.create(identity), table.root(), table.label());

    TableStore open(TrinoFileSystemFactory fileSystems, ConnectorIdentity identity, CatalogTable table);
}
