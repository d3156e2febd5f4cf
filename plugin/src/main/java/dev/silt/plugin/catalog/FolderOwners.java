package dev.silt.plugin.catalog;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.hash.Hashing;
import dev.silt.metadata.storage.TableRoot;
import io.trino.spi.connector.SchemaTableName;

import java.util.List;
import java.util.Optional;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Decides whose files a folder holds, so that dropping one table never deletes another's.
 */
record FolderOwners(Folder warehouse)
{
    /**
     * The name that a folder of a schema has by its place alone.
     */
    Optional<NameSlot> slotOf(TableRoot root)
    {
        String prefix = spelling(warehouse.root()) + "/";
        List<String> path = spelling(root).startsWith(prefix) ? Splitter.on('/').splitToList(spelling(root).substring(prefix.length())) : ImmutableList.of();
        if (path.size() != 2 || !path.stream().allMatch(folder -> !folder.isEmpty() && FolderNames.isVisible(folder))) {
            return Optional.empty();
        }
        return Optional.of(new NameSlot(warehouse.child(path.getFirst()), new SchemaTableName(FolderNames.toName(path.getFirst()), FolderNames.toName(path.getLast()))));
    }

    /**
     * Notes that a folder is an external table's, whichever managed table has it too. Finding that one would take reading every entry.
     */
    void markShared(TableRoot root)
    {
        marks().overwrite(markFile(root), Entry.at(Optional.of(root.url()), false));
    }

    /**
     * For a new table in a place where an old one was deleted by hand.
     */
    void forgetShared(TableRoot root)
    {
        marks().delete(markFile(root));
    }

    /**
     * Whether dropping the table deletes its folder. Fails if another table would go with it.
     */
    boolean ownsItsFolder(CatalogTable table)
    {
        if (table.ownership() == CatalogTable.Ownership.EXTERNAL || marks().read(markFile(table.root())).isPresent()) {
            return false;
        }
        new Folder(warehouse.fileSystem(), table.root()).checkHoldsNoOtherTable(table.name());
        return true;
    }

    private Folder marks()
    {
        return warehouse.child(FolderNames.CATALOG_FOLDER).child("registered");
    }

    private static String markFile(TableRoot root)
    {
        return Hashing.sha256().hashString(spelling(root), UTF_8) + NameSlot.ENTRY_SUFFIX;
    }

    private static String spelling(TableRoot root)
    {
        return TableRoot.withPlainScheme(root.url());
    }
}
