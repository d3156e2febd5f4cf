package dev.silt.plugin.catalog.hive;

import com.google.inject.Inject;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.plugin.catalog.CatalogTable;
import dev.silt.plugin.catalog.Folder;
import dev.silt.plugin.config.MetastoreConfig;
import io.airlift.log.Logger;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.util.Optional;
import java.util.function.Consumer;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.UUID.randomUUID;

/**
 * Makes and deletes the folders of a metastore's schemas and managed tables.
 */
record ManagedFolders(TrinoFileSystemFactory fileSystems, MetastoreConfig config)
{
    private static final Logger log = Logger.get(ManagedFolders.class);

    @Inject
    ManagedFolders {}

    /**
     * DROP TABLE deletes the folder, so it must hold nothing of anybody else's.
     */
    TableRoot newFolder(ConnectorSession session, TableRoot schema, String table)
    {
        String name = table.replaceAll("[^\\w-]", "_");
        Folder parent = folder(session, schema);
        if (!config.isUniqueTableLocation() && name.equals(table) && parent.child(name).isUnused()) {
            return parent.child(name).root();
        }
        return parent.child(name + "-" + randomUUID().toString().replace("-", "")).root();
    }

    /**
     * The table's folder, unless other tables would go with it.
     */
    Folder deletable(ConnectorSession session, CatalogTable table, Optional<TableRoot> schema)
    {
        if (schema.filter(table.root()::contains).isPresent()) {
            throw new TrinoException(NOT_SUPPORTED, "Cannot drop table %s: its folder %s holds its whole schema; call system.unregister_table to keep all files".formatted(table.name(), table.root()));
        }
        Folder folder = folder(session, table.root());
        folder.checkHoldsNoOtherTable(table.name());
        return folder;
    }

    /**
     * Drops a schema, and deletes its folder only if that holds no file.
     *
     * @param drop is told whether the metastore is to delete the folder
     */
    void dropSchema(ConnectorSession session, Optional<TableRoot> location, Consumer<Boolean> drop)
    {
        Optional<Folder> empty;
        try {
            empty = location.map(root -> folder(session, root)).filter(folder -> folder.findFile(_ -> true).isEmpty());
        }
        catch (TrinoException e) {
            log.warn("Cannot tell whether a schema's folder is empty: %s", e.getMessage());
            drop.accept(config.isDeleteSchemaLocationsFallback());
            return;
        }
        drop.accept(false);
        empty.ifPresent(ManagedFolders::tidy);
    }

    /**
     * For a table that never got its name.
     */
    void discard(ConnectorSession session, CatalogTable table)
    {
        tidy(folder(session, table.root()));
    }

    /**
     * The file metastore keeps an entry in the folder of its name, which a renamed table may still fill.
     */
    static void delete(Folder folder)
    {
        if (folder.findFile(file -> file.fileName().equals(".trinoSchema")).isEmpty()) {
            folder.deleteAll();
        }
        else {
            int depth = folder.root().location().path().length();
            folder.deleteFiles(file -> !file.path().startsWith(".trino", depth));
        }
    }

    private static void tidy(Folder folder)
    {
        try {
            delete(folder);
        }
        catch (TrinoException e) {
            log.warn("Leaving an unused folder: %s", e.getMessage());
        }
    }

    private Folder folder(ConnectorSession session, TableRoot root)
    {
        return new Folder(fileSystems.create(session), root);
    }
}
