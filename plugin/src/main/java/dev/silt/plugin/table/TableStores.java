package dev.silt.plugin.table;

import com.google.inject.Inject;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.metadata.storage.TableStore;
import dev.silt.plugin.catalog.CatalogTable;
import dev.silt.plugin.catalog.StoreOpener;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

/**
 * Opens tables with the credentials of a session.
 */
public final class TableStores
{
    private final TrinoFileSystemFactory fileSystems;
    private final StoreOpener opener;

    public TableStores(TrinoFileSystemFactory fileSystems)
    {
        this(fileSystems, StoreOpener.DIRECT);
    }

    @Inject
    public TableStores(TrinoFileSystemFactory fileSystems, StoreOpener opener)
    {
        this.opener = opener;
        this.fileSystems = fileSystems;
    }

    public TableStore open(ConnectorSession session, CatalogTable table)
    {
        return opener.open(fileSystems, session.getIdentity(), table);
    }

    /**
     * A location as a user typed it.
     *
     * @param code of the error for text that is no location
     */
    public static TableRoot parseLocation(String text, ErrorCodeSupplier code)
    {
        try {
            TableRoot root = new TableRoot(text.strip());
            if (root.location().userInfo().filter(user -> user.contains(":")).isPresent()) {
                throw new TrinoException(code, "A location may not hold a password; put credentials in the catalog's properties");
            }
            return root;
        }
        catch (IllegalArgumentException e) {
            throw new TrinoException(code, e.getMessage(), e);
        }
    }
}
