package dev.silt.plugin.catalog;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableList;
import com.google.inject.Inject;
import dev.silt.merge.file.FileNames;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.plugin.config.SiltConfig;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaNotFoundException;
import io.trino.spi.connector.SchemaTableName;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Pattern;

import static io.trino.spi.StandardErrorCode.SCHEMA_ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_EMPTY;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static java.util.UUID.randomUUID;

/**
 * The catalog that needs no service: the warehouse's folders are schemas, and theirs that hold a log are tables.
 * A table that lives elsewhere has an entry in its schema's {@code _silt/tables}, which outranks a folder of that name.
 */
public final class FolderCatalog
        implements DeltaCatalog
{
    private static final String SCHEMA_FILE = "schema.json";
    private static final String ENTRY_SUFFIX = ".json";
    private static final Folder.Entry FREED = new Folder.Entry(Optional.empty(), false);
    private static final int MAX_REMEMBERED = 10_000;

    private final TrinoFileSystemFactory fileSystems;
    private final TableRoot warehouse;
    // Where a name was last found. It only saves probing: the entry and the log are still read on every use.
    private final Cache<SchemaTableName, Found> remembered = CacheBuilder.newBuilder().maximumSize(MAX_REMEMBERED).build();

    private record Found(TableRoot schema, Optional<TableRoot> folder) {}

    @Inject
    public FolderCatalog(SiltConfig config, TrinoFileSystemFactory fileSystems)
    {
        this.fileSystems = fileSystems;
        this.warehouse = new TableRoot(config.getWarehouse());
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
        if (!folder.child(FolderNames.CATALOG_FOLDER).create(SCHEMA_FILE, new Folder.Entry(location.map(TableRoot::url), true))) {
            throw new TrinoException(SCHEMA_ALREADY_EXISTS, "Schema already exists: " + schema);
        }
    }

    @Override
    public Optional<TableRoot> schemaLocation(ConnectorSession session, String schema)
    {
        return schema(session, schema).child(FolderNames.CATALOG_FOLDER).read(SCHEMA_FILE).flatMap(Folder.Entry::location).map(TableRoot::new);
    }

    @Override
    public void dropSchema(ConnectorSession session, String schema)
    {
        Folder folder = schema(session, schema);
        Pattern own = Pattern.compile(".*/" + FolderNames.CATALOG_FOLDER + "/(tables/)?[^/]*\\.json");
        folder.findFile(file -> !own.matcher(file.path()).matches() && !FileNames.isDataFile(file.fileName())).ifPresent(file -> {
            throw new TrinoException(SCHEMA_NOT_EMPTY, "Cannot drop schema %s: its folder holds files of no table of it, such as %s; move or delete them".formatted(schema, file));
        });
        folder.deleteAll();
    }

    @Override
    public List<SchemaTableName> listTables(ConnectorSession session, String schema)
    {
        return findSchema(session, schema).map(folder -> {
            Set<String> names = new TreeSet<>();
            ReadAhead.map(folder.folderNames().iterator(), ReadAhead.REQUESTS, name -> Optional.of(name).filter(_ -> holdsLog(folder.child(name))))
                    .drain(name -> name.map(FolderNames::toName).ifPresent(names::add));
            Iterator<String> files = entries(folder).fileNames().stream().filter(file -> file.endsWith(ENTRY_SUFFIX)).iterator();
            ReadAhead.map(files, ReadAhead.REQUESTS, file -> Map.entry(file, entries(folder).read(file))).drain(file -> {
                String name = FolderNames.toName(file.getKey().substring(0, file.getKey().length() - ENTRY_SUFFIX.length()));
                file.getValue().ifPresent(entry -> entry.location().ifPresentOrElse(_ -> names.add(name), () -> names.remove(name)));
            });
            return names.stream().map(name -> new SchemaTableName(schema, name)).toList();
        }).orElse(ImmutableList.of());
    }

    @Override
    public Optional<CatalogTable> findTable(ConnectorSession session, SchemaTableName name)
    {
        if (!FolderNames.fits(name.getTableName())) {
            return Optional.empty();
        }
        Optional<CatalogTable> known = Optional.ofNullable(remembered.getIfPresent(name)).flatMap(found -> lookUp(folder(session, found.schema()), name, found::folder));
        if (known.isPresent()) {
            return known;
        }
        return findSchema(session, name.getSchemaName()).flatMap(schema -> {
            Optional<CatalogTable> table = lookUp(schema, name, () -> tableFolder(schema, name));
            table.ifPresent(found -> remembered.put(name, new Found(schema.root(), Optional.of(found.root()).filter(_ -> found.ownership() == CatalogTable.Ownership.IMPLIED))));
            return table;
        });
    }

    @Override
    public void forget(SchemaTableName name)
    {
        remembered.invalidate(name);
    }

    @Override
    public CatalogTable planTable(ConnectorSession session, SchemaTableName name, Optional<TableRoot> location)
    {
        FolderNames.checkFits(name.getTableName());
        Folder schema = schema(session, name.getSchemaName());
        if (location.isPresent()) {
            return new CatalogTable(name, location.get(), CatalogTable.Ownership.EXTERNAL);
        }
        String folderName = FolderNames.toFolder(name.getTableName());
        Optional<TableRoot> elsewhere = schemaLocation(session, name.getSchemaName());
        // DROP TABLE deletes the folder, so it must hold nothing of anybody else's
        Folder own = schema.child(folderName);
        if (elsewhere.isEmpty() && own.findFile(file -> !FileNames.isDataFile(file.fileName())).isEmpty()) {
            return new CatalogTable(name, own.root(), CatalogTable.Ownership.IMPLIED);
        }
        Folder parent = elsewhere.map(root -> folder(session, root)).orElse(schema.child(FolderNames.CATALOG_FOLDER).child("data"));
        return new CatalogTable(name, parent.child(folderName + "-" + randomUUID()).root(), CatalogTable.Ownership.MANAGED);
    }

    @Override
    public void register(ConnectorSession session, CatalogTable table)
    {
        Folder schema = schema(session, table.name().getSchemaName());
        Folder entries = entries(schema);
        String file = entryFile(table.name());
        Optional<Folder.Entry> current = entries.read(file);
        if (current.equals(Optional.of(FREED))) {
            entries.delete(file);
        }
        boolean taken = current.isPresent() ? current.get().location().isPresent() : tableFolder(schema, table.name()).filter(root -> !root.equals(table.root())).isPresent();
        if (taken || (table.ownership() != CatalogTable.Ownership.IMPLIED
                && !entries.create(file, new Folder.Entry(Optional.of(table.root().url()), table.ownership() == CatalogTable.Ownership.MANAGED)))) {
            throw new TrinoException(TABLE_ALREADY_EXISTS, "Table already exists: " + table.name());
        }
        forget(table.name());
    }

    @Override
    public void unregister(ConnectorSession session, CatalogTable table)
    {
        Folder schema = schema(session, table.name().getSchemaName());
        if (tableFolder(schema, table.name()).isPresent()) {
            entries(schema).overwrite(entryFile(table.name()), FREED);
        }
        else {
            entries(schema).delete(entryFile(table.name()));
        }
        forget(table.name());
    }

    @Override
    public void dropTable(ConnectorSession session, CatalogTable table)
    {
        // The name goes first, so that nobody reads a table that is half deleted
        unregister(session, table);
        if (table.ownership() != CatalogTable.Ownership.EXTERNAL) {
            folder(session, table.root()).deleteAll();
        }
        if (table.ownership() == CatalogTable.Ownership.IMPLIED) {
            entries(schema(session, table.name().getSchemaName())).delete(entryFile(table.name()));
        }
    }

    private static Optional<CatalogTable> lookUp(Folder schema, SchemaTableName name, Supplier<Optional<TableRoot>> folder)
    {
        Optional<Folder.Entry> entry = entries(schema).read(entryFile(name));
        if (entry.isEmpty()) {
            return folder.get().map(root -> new CatalogTable(name, root, CatalogTable.Ownership.IMPLIED));
        }
        return entry.get().location().map(url -> new CatalogTable(name, new TableRoot(url), entry.get().managed() ? CatalogTable.Ownership.MANAGED : CatalogTable.Ownership.EXTERNAL));
    }

    private static Optional<TableRoot> tableFolder(Folder schema, SchemaTableName name)
    {
        return schema.find(name.getTableName(), FolderCatalog::holdsLog).map(Folder::root);
    }

    private static boolean holdsLog(Folder folder)
    {
        return folder.child(LogFile.FOLDER).exists();
    }

    private static Folder entries(Folder schema)
    {
        return schema.child(FolderNames.CATALOG_FOLDER).child("tables");
    }

    private static String entryFile(SchemaTableName name)
    {
        return FolderNames.toFolder(name.getTableName()) + ENTRY_SUFFIX;
    }

    private Folder schema(ConnectorSession session, String schema)
    {
        return findSchema(session, schema).orElseThrow(() -> new SchemaNotFoundException(schema));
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
