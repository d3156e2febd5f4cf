package dev.silt.plugin.catalog;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.inject.Inject;
import dev.silt.merge.file.FileNames;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableRoot;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import io.trino.spi.connector.ViewNotFoundException;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_COMMIT_STATE_UNKNOWN;
import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_FILESYSTEM_ERROR;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.SCHEMA_ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_EMPTY;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static java.util.UUID.randomUUID;

/**
 * The catalog that needs no service: the warehouse's folders are schemas, and theirs that hold a log are tables.
 * A view, and a table that lives elsewhere, have an entry in their schema's {@code _silt/tables}.
 */
public final class FolderCatalog
        implements DeltaCatalog
{
    private static final String SCHEMA_FILE = "schema.json";
    private static final int MAX_REMEMBERED = 10_000;

    private final TrinoFileSystemFactory fileSystems;
    private final TableRoot warehouse;
    // Where a name was last found. It only saves probing: the entry and the log are still read on every use.
    private final Cache<SchemaTableName, Found> remembered = CacheBuilder.newBuilder().maximumSize(MAX_REMEMBERED).build();

    private record Found(TableRoot schema, Optional<TableRoot> folder) {}

    @Inject
    public FolderCatalog(CatalogConfig config, TrinoFileSystemFactory fileSystems)
    {
        this.fileSystems = fileSystems;
        this.warehouse = new TableRoot(config.getWarehouse().orElseThrow());
    }

    @Override
    public List<String> listSchemas(ConnectorSession session)
    {
        return folder(session, warehouse).folderNames().stream().map(FolderNames::toName).distinct().sorted().toList();
    }

    @Override
    public void createSchema(ConnectorSession session, String schema, Optional<TableRoot> location)
    {
        FolderNames.checkFits(schema);
        // The file also keeps an empty schema alive on a store that has no folders
        Folder folder = folder(session, warehouse).child(FolderNames.toFolder(schema));
        if (!folder.child(FolderNames.CATALOG_FOLDER).create(SCHEMA_FILE, Entry.at(location.map(TableRoot::url), true))) {
            throw new TrinoException(SCHEMA_ALREADY_EXISTS, "Schema already exists: " + schema);
        }
    }

    @Override
    public Optional<TableRoot> schemaLocation(ConnectorSession session, String schema)
    {
        return schema(session, schema).child(FolderNames.CATALOG_FOLDER).read(SCHEMA_FILE).flatMap(Entry::location).map(TableRoot::new);
    }

    @Override
    public void dropSchema(ConnectorSession session, String schema)
    {
        Folder folder = schema(session, schema);
        Pattern own = Pattern.compile(".*/" + FolderNames.CATALOG_FOLDER + "/(tables/)?[^/]*\\.(json|lock)");
        folder.findFile(file -> !own.matcher(file.path()).matches() && !FileNames.isDataFile(file.fileName())).ifPresent(file -> {
            throw new TrinoException(SCHEMA_NOT_EMPTY,
                    "Cannot drop schema %s: its folder holds files of no table of it, such as %s; a table that was unregistered or renamed into another schema keeps its files there"
                            .formatted(schema, file));
        });
        folder.deleteAll();
    }

    @Override
    public Map<SchemaTableName, RelationType> listRelations(ConnectorSession session, String schema)
    {
        Map<String, RelationType> names = new TreeMap<>();
        findSchema(session, schema).ifPresent(folder -> {
            ReadAhead.map(folder.folderNames().iterator(), ReadAhead.REQUESTS, name -> Optional.of(name).filter(_ -> NameSlot.holdsLog(folder.child(name))))
                    .drain(name -> name.ifPresent(found -> names.put(FolderNames.toName(found), RelationType.TABLE)));
            Folder entries = NameSlot.entries(folder);
            Iterator<String> files = entries.fileNames().stream().filter(file -> file.endsWith(NameSlot.ENTRY_SUFFIX)).iterator();
            ReadAhead.map(files, ReadAhead.REQUESTS, file -> Map.entry(file, entries.read(file))).drain(file -> {
                String name = FolderNames.toName(file.getKey().substring(0, file.getKey().length() - NameSlot.ENTRY_SUFFIX.length()));
                file.getValue().ifPresent(entry -> names.compute(name, (_, _) -> entry.relationType().orElse(null)));
            });
        });
        return names.entrySet().stream().collect(toImmutableMap(entry -> new SchemaTableName(schema, entry.getKey()), Map.Entry::getValue));
    }

    @Override
    public Optional<CatalogTable> findTable(ConnectorSession session, SchemaTableName name)
    {
        Optional<CatalogTable> known = Optional.ofNullable(remembered.getIfPresent(name)).flatMap(found -> lookUp(new NameSlot(folder(session, found.schema()), name), found::folder));
        if (known.isPresent()) {
            return known;
        }
        return findSlot(session, name).flatMap(slot -> {
            Optional<CatalogTable> table = lookUp(slot, slot::tableFolder);
            table.ifPresent(found -> remembered.put(name, new Found(slot.schema().root(), Optional.of(found.root()).filter(_ -> found.ownership() == CatalogTable.Ownership.IMPLIED))));
            return table;
        });
    }

    @Override
    public void forget(SchemaTableName name)
    {
        remembered.invalidate(name);
    }

    @Override
    public void forgetAll()
    {
        remembered.invalidateAll();
    }

    @Override
    public CatalogTable planTable(ConnectorSession session, SchemaTableName name, Optional<TableRoot> location)
    {
        NameSlot slot = slot(session, name);
        if (slot.entry().flatMap(Entry::relationType).isPresent()) {
            throw slot.taken();
        }
        if (location.isPresent()) {
            if (location.get().contains(warehouse)) {
                throw new TrinoException(NOT_SUPPORTED, "The location of table %s may not hold the warehouse, whose schemas would be its folders: %s".formatted(name, location.get()));
            }
            return new CatalogTable(name, location.get(), CatalogTable.Ownership.EXTERNAL);
        }
        String folderName = FolderNames.toFolder(name.getTableName());
        Optional<TableRoot> elsewhere = schemaLocation(session, name.getSchemaName()).filter(root -> !root.equals(slot.schema().root()));
        // DROP TABLE deletes the folder, so it must hold nothing of anybody else's
        Folder own = slot.schema().child(folderName);
        if (elsewhere.isEmpty() && !NameSlot.holdsLog(slot.schema()) && own.isUnused()) {
            return new CatalogTable(name, own.root(), CatalogTable.Ownership.IMPLIED);
        }
        Folder parent = elsewhere.map(root -> folder(session, root)).orElse(slot.schema().child(FolderNames.CATALOG_FOLDER).child("data"));
        return new CatalogTable(name, parent.child(folderName + "-" + randomUUID()).root(), CatalogTable.Ownership.MANAGED);
    }

    @Override
    public void publish(ConnectorSession session, CatalogTable table)
    {
        unsettledOnFailure("Table %s is written at %s, but may lack its name; if so, call system.register_table".formatted(table.name(), table.root()), () -> {
            if (table.ownership() == CatalogTable.Ownership.IMPLIED) {
                owners(session).forgetShared(table.root());
            }
            else {
                // Its folder must not be a second table, which would own the files
                owners(session).slotOf(table.root()).filter(slot -> !slot.name().equals(table.name()) && slot.entry().isEmpty()).ifPresent(NameSlot::free);
            }
            claim(session, table);
        });
    }

    @Override
    public void register(ConnectorSession session, CatalogTable table)
    {
        owners(session).markShared(table.root());
        claim(session, table);
    }

    private void claim(ConnectorSession session, CatalogTable table)
    {
        NameSlot slot = slot(session, table.name());
        boolean managed = table.ownership() != CatalogTable.Ownership.EXTERNAL;
        boolean inOwnFolder = slot.tableFolder().equals(Optional.of(table.root()));
        Entry entry = Entry.at(Optional.of(stored(table.root(), managed)), managed);
        if (inOwnFolder && !managed && slot.entry().isEmpty()) {
            // The log alone would make it a managed table
            slot.overwrite(entry);
        }
        else {
            slot.claim(Optional.of(entry).filter(_ -> !inOwnFolder || !managed));
        }
        forget(table.name());
    }

    @Override
    public void unregister(ConnectorSession session, CatalogTable table)
    {
        slot(session, table.name()).free();
        forget(table.name());
    }

    @Override
    public void renameTable(ConnectorSession session, CatalogTable table, SchemaTableName target)
    {
        // Two renames at once would give the files two owners
        whileUnchanged(session, table, () -> {
            NameSlot source = slot(session, table.name());
            // Fails early for a schema that is missing
            slot(session, target);
            Optional<Entry> entry = source.entry();
            unsettledOnFailure("Table %s may have the name %s too, or instead; if it has both, drop the first, which keeps its files".formatted(table.name(), target), () -> {
                // The old name gives up the files first, so that a failure never leaves them two owners
                source.overwrite(Entry.at(Optional.of(table.root().url()), false));
                try {
                    claim(session, new CatalogTable(target, table.root(), table.ownership()));
                }
                catch (TrinoException e) {
                    if (e.getErrorCode().equals(TABLE_ALREADY_EXISTS.toErrorCode())) {
                        entry.ifPresentOrElse(source::overwrite, source::deleteEntry);
                    }
                    throw e;
                }
                unregister(session, table);
            });
        });
    }

    @Override
    public void dropTable(ConnectorSession session, CatalogTable table)
    {
        boolean deletes = owners(session).ownsItsFolder(table);
        // The name goes first, so that nobody reads a table that is half deleted
        String unsettled = "Table %s may be dropped, with files left at %s".formatted(table.name(), table.root());
        whileUnchanged(session, table, () -> unsettledOnFailure(unsettled, () -> unregister(session, table)));
        if (deletes) {
            unsettledOnFailure(unsettled, () -> {
                folder(session, table.root()).deleteAll();
                // The entry that hid the folder has nothing left to hide
                owners(session).slotOf(table.root())
                        .filter(slot -> slot.entry().equals(Optional.of(Entry.FREED)) && slot.tableFolder().isEmpty())
                        .ifPresent(slot -> slot.claim(Optional.empty()));
            });
        }
    }

    @Override
    public Optional<ConnectorViewDefinition> findView(ConnectorSession session, SchemaTableName name)
    {
        return findSlot(session, name).flatMap(NameSlot::entry).flatMap(Entry::view);
    }

    @Override
    public void createView(ConnectorSession session, SchemaTableName name, ConnectorViewDefinition view, boolean replace)
    {
        NameSlot slot = slot(session, name);
        if (replace && slot.entry().flatMap(Entry::view).isPresent()) {
            slot.overwrite(Entry.of(view));
        }
        else {
            slot.claim(Optional.of(Entry.of(view)));
        }
    }

    @Override
    public void renameView(ConnectorSession session, SchemaTableName name, SchemaTableName target)
    {
        createView(session, target, findView(session, name).orElseThrow(() -> new ViewNotFoundException(name)), false);
        dropView(session, name);
    }

    @Override
    public void dropView(ConnectorSession session, SchemaTableName name)
    {
        findSlot(session, name).filter(slot -> slot.entry().flatMap(Entry::view).isPresent()).orElseThrow(() -> new ViewNotFoundException(name)).free();
    }

    private void whileUnchanged(ConnectorSession session, CatalogTable table, Runnable change)
    {
        NameSlot slot = slot(session, table.name());
        slot.locked(() -> {
            if (lookUp(slot, slot::tableFolder).filter(table::equals).isEmpty()) {
                throw new TableNotFoundException(table.name());
            }
            change.run();
        });
    }

    // A change of several requests, any of which may have taken effect when storage fails
    private static void unsettledOnFailure(String outcome, Runnable change)
    {
        try {
            change.run();
        }
        catch (TrinoException e) {
            throw e.getErrorCode().equals(DELTA_LAKE_FILESYSTEM_ERROR.toErrorCode()) ? new TrinoException(DELTA_LAKE_COMMIT_STATE_UNKNOWN, outcome + ". " + e.getRawMessage(), e) : e;
        }
    }

    // A copy of the warehouse must not own the original's files
    private String stored(TableRoot root, boolean managed)
    {
        return managed && warehouse.contains(root) ? root.url().substring(warehouse.url().length() + 1) : root.url();
    }

    private Optional<CatalogTable> lookUp(NameSlot slot, Supplier<Optional<TableRoot>> folder)
    {
        Optional<Entry> entry = slot.entry();
        if (entry.isEmpty()) {
            return folder.get().map(root -> new CatalogTable(slot.name(), root, CatalogTable.Ownership.IMPLIED));
        }
        return entry.get().location()
                .map(location -> new TableRoot(location.contains("://") ? location : warehouse.url() + "/" + location + "/"))
                .map(root -> new CatalogTable(slot.name(), root, entry.get().managed() ? CatalogTable.Ownership.MANAGED : CatalogTable.Ownership.EXTERNAL));
    }

    private FolderOwners owners(ConnectorSession session)
    {
        return new FolderOwners(folder(session, warehouse));
    }

    private NameSlot slot(ConnectorSession session, SchemaTableName name)
    {
        FolderNames.checkFits(name.getTableName());
        return new NameSlot(schema(session, name.getSchemaName()), name);
    }

    private Optional<NameSlot> findSlot(ConnectorSession session, SchemaTableName name)
    {
        return FolderNames.fits(name.getTableName()) ? findSchema(session, name.getSchemaName()).map(schema -> new NameSlot(schema, name)) : Optional.empty();
    }

    private Folder schema(ConnectorSession session, String schema)
    {
        return findSchema(session, schema).orElseThrow(() -> new TrinoException(StandardErrorCode.SCHEMA_NOT_FOUND, "Schema %s not found".formatted(schema)));
    }

    private Optional<Folder> findSchema(ConnectorSession session, String schema)
    {
        return FolderNames.fits(schema) ? folder(session, warehouse).find(schema, Folder::exists) : Optional.empty();
    }

    private Folder folder(ConnectorSession session, TableRoot root)
    {
        return new Folder(fileSystems.create(session), root);
    }
}
