package dev.silt.metadata.feature;

import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.storage.TableStore;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

/**
 * The rules of the feature catalogManaged.
 */
final class CatalogManagement
{
    private CatalogManagement() {}

    static void checkReadable(TableStore store, Protocol protocol)
    {
        if (TableFeature.CATALOG_MANAGED.isSupportedBy(protocol) && store.owner().isEmpty()) {
            throw store.error(NOT_SUPPORTED, "the table feature catalogManaged is not supported without the catalog that manages the table: only its catalog knows the table's latest commits");
        }
    }

    static void checkWritable(TableStore store, TableDefinition definition)
    {
        // A snapshot may have been loaded through another store
        checkReadable(store, definition.protocol());
        if (store.owner().isPresent() && !(TableFeature.CATALOG_MANAGED.isSupportedBy(definition.protocol()) && definition.isActive(TableFeature.IN_COMMIT_TIMESTAMP))) {
            throw store.error(NOT_SUPPORTED, "its catalog manages it, so it needs the table feature catalogManaged and %s = true".formatted(TableConfiguration.IN_COMMIT_TIMESTAMPS));
        }
    }
}
