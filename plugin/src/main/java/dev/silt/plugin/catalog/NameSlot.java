package dev.silt.plugin.catalog;

import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.storage.TableRoot;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;

import java.util.Optional;

import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * One name in one schema of the folder catalog. Its entry, if it has one, outranks a folder of that name.
 */
record NameSlot(Folder schema, SchemaTableName name)
{
    static final String ENTRY_SUFFIX = ".json";

    static Folder entries(Folder schema)
    {
        return schema.child(FolderNames.CATALOG_FOLDER).child("tables");
    }

    static boolean holdsLog(Folder folder)
    {
        return folder.child(LogFile.FOLDER).exists();
    }

    Optional<Entry> entry()
    {
        return entries(schema).read(file(ENTRY_SUFFIX));
    }

    Optional<TableRoot> tableFolder()
    {
        return schema.find(name.getTableName(), NameSlot::holdsLog).map(Folder::root);
    }

    /**
     * Takes the name, or fails if it is taken. Of several who try at once, one succeeds.
     *
     * @param entry absent for the table whose log is in the name's own folder
     */
    void claim(Optional<Entry> entry)
    {
        Optional<Entry> current = entry();
        if (current.equals(Optional.of(Entry.FREED))) {
            locked(() -> {
                if (!entry().equals(current)) {
                    throw taken();
                }
                entry.ifPresentOrElse(this::overwrite, this::deleteEntry);
            });
        }
        else if (current.isPresent() || (entry.isPresent() && (tableFolder().isPresent() || !entries(schema).create(file(ENTRY_SUFFIX), entry.get())))) {
            throw taken();
        }
    }

    void overwrite(Entry entry)
    {
        entries(schema).overwrite(file(ENTRY_SUFFIX), entry);
    }

    void free()
    {
        if (tableFolder().isPresent()) {
            overwrite(Entry.FREED);
        }
        else {
            deleteEntry();
        }
    }

    void deleteEntry()
    {
        entries(schema).delete(file(ENTRY_SUFFIX));
    }

    /**
     * For changes that take several requests, since storage can create a file on a condition but not replace one.
     */
    void locked(Runnable change)
    {
        String lock = file(NameLock.SUFFIX);
        if (!new NameLock(entries(schema), lock).tryRun(change)) {
            throw new TrinoException(TRANSACTION_CONFLICT, "Another statement is changing the name %s; if its server has died, wait %s minutes or delete %s"
                    .formatted(name, NameLock.LEASE.toMinutes(), entries(schema).root().child(lock)));
        }
    }

    TrinoException taken()
    {
        return new TrinoException(TABLE_ALREADY_EXISTS, "%s already exists: %s".formatted(entry().flatMap(Entry::view).isPresent() ? "View" : "Table", name));
    }

    private String file(String suffix)
    {
        return FolderNames.toFolder(name.getTableName()) + suffix;
    }
}
