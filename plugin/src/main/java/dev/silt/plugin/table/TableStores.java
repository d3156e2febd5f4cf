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

import java.util.regex.Pattern;

/**
 * Opens tables with the credentials of a session.
 */
public final class TableStores
{
    // A password, which may hold slashes, or the signature of a shared URL
    private static final Pattern SECRET = Pattern.compile(
            "^([a-z][a-z0-9+.-]*://)?[^/:]*:(?!/|\\d+/).*@|[?&](sig|signature|x-amz-signature|x-amz-security-token|x-goog-signature)=", Pattern.CASE_INSENSITIVE);

    private final TrinoFileSystemFactory fileSystems;
    private final StoreOpener opener;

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
        String refusal = "A location may not hold a password or a signature; put credentials in the catalog's properties";
        if (SECRET.matcher(text.strip()).find()) {
            throw new TrinoException(code, refusal);
        }
        try {
            TableRoot root = new TableRoot(text.strip());
            if (root.location().userInfo().filter(user -> user.contains(":")).isPresent()) {
                throw new TrinoException(code, refusal);
            }
            return root;
        }
        catch (IllegalArgumentException e) {
            throw new TrinoException(code, e.getMessage(), e);
        }
    }
}
