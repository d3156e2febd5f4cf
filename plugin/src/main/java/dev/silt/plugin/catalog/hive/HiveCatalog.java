package dev.silt.plugin.catalog.hive;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.inject.Inject;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.plugin.catalog.CatalogTable;
import dev.silt.plugin.catalog.DeltaCatalog;
import dev.silt.plugin.catalog.Folder;
import dev.silt.plugin.config.MetastoreConfig;
import dev.silt.plugin.config.SessionProperties;
import io.trino.hive.thrift.metastore.InvalidObjectException;
import io.trino.metastore.Database;
import io.trino.metastore.Table;
import io.trino.metastore.TableInfo;
import io.trino.metastore.TableInfo.ExtendedRelationType;
import io.trino.plugin.hive.HiveMetadata;
import io.trino.plugin.hive.ViewReaderUtil;
import io.trino.plugin.hive.util.HiveUtil;
import io.trino.spi.ErrorType;
import io.trino.spi.NodeVersion;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.CatalogSchemaTableName;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import io.trino.spi.connector.ViewNotFoundException;
import io.trino.spi.security.PrincipalType;
import io.trino.spi.security.TrinoPrincipal;
import software.amazon.awssdk.services.glue.model.AccessDeniedException;
import software.amazon.awssdk.services.glue.model.InvalidInputException;
import software.amazon.awssdk.services.glue.model.ResourceNumberLimitExceededException;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

import static com.google.common.base.Throwables.getCausalChain;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_EMPTY;
import static java.util.Locale.ENGLISH;

/**
 * A Hive metastore, Glue or Trino's file metastore. Other kinds of table share its names.
 */
record HiveCatalog(Metastores metastores, ManagedFolders folders, MetastoreConfig config, NodeVersion version)
        implements DeltaCatalog
{
    @Inject
    HiveCatalog {}

    @Override
    public List<String> listSchemas(ConnectorSession session)
    {
        return metastores.of(session).getAllDatabases().stream().filter(Metastores::isVisible).toList();
    }

    @Override
    public void createSchema(ConnectorSession session, String schema, Optional<TableRoot> location)
    {
        createSchema(session, schema, location, new TrinoPrincipal(PrincipalType.USER, session.getUser()));
    }

    @Override
    public void createSchema(ConnectorSession session, String schema, Optional<TableRoot> location, TrinoPrincipal owner)
    {
        Entries.checkName(schema);
        if (!Metastores.isVisible(schema)) {
            throw new TrinoException(NOT_SUPPORTED, "Hive reserves the schema name " + schema);
        }
        metastores.of(session).createDatabase(Database.builder()
                .setDatabaseName(schema)
                .setLocation(location.map(TableRoot::url))
                .setOwnerType(Optional.of(owner.getType()))
                .setOwnerName(Optional.of(owner.getName()))
                .setParameters(ImmutableMap.of(HiveMetadata.TRINO_QUERY_ID_NAME, session.getQueryId()))
                .build());
    }

    @Override
    public Optional<TableRoot> schemaLocation(ConnectorSession session, String schema)
    {
        return database(session, schema).getLocation().map(location -> Entries.parseLocation(location, schema));
    }

    @Override
    public void dropSchema(ConnectorSession session, String schema)
    {
        if (metastores.holdsTables(session, schema)) {
            throw new TrinoException(SCHEMA_NOT_EMPTY, "Cannot drop non-empty schema '%s': it holds tables that are new, or hidden because they are not Delta tables".formatted(schema));
        }
        folders.dropSchema(session, schemaLocation(session, schema), deleteData -> metastores.of(session).dropDatabase(schema, deleteData));
    }

    @Override
    public Map<SchemaTableName, RelationType> listRelations(ConnectorSession session, String schema)
    {
        if (!Metastores.isVisible(schema)) {
            return ImmutableMap.of();
        }
        List<TableInfo> relations = metastores.relations(session, schema);
        Predicate<String> shown = config.isHideOtherTables() ? metastores.deltaTables(session, schema, Lists.transform(relations, TableInfo::tableName))::contains : _ -> true;
        Map<SchemaTableName, RelationType> types = new LinkedHashMap<>();
        for (TableInfo relation : relations) {
            if (relation.extendedRelationType() == ExtendedRelationType.TRINO_VIEW) {
                types.put(relation.tableName(), RelationType.VIEW);
            }
            else if (shown.test(relation.tableName().getTableName())) {
                types.put(relation.tableName(), RelationType.TABLE);
            }
        }
        return ImmutableMap.copyOf(types);
    }

    @Override
    public Optional<CatalogTable> findTable(ConnectorSession session, SchemaTableName name)
    {
        return metastores.entry(session, name).flatMap(Entries::table);
    }

    @Override
    public Optional<CatalogSchemaTableName> redirect(ConnectorSession session, SchemaTableName name)
    {
        // Such as orders$partitions, which goes where orders does
        SchemaTableName base = new SchemaTableName(name.getSchemaName(), name.getTableName().replaceFirst("(?<=.)\\$[^$]*$", ""));
        return SessionProperties.hiveCatalog(session)
                .filter(_ -> metastores.entry(session, base).filter(entry -> !HiveUtil.isDeltaLakeTable(entry) && !ViewReaderUtil.isSomeKindOfAView(entry)).isPresent())
                .map(catalog -> new CatalogSchemaTableName(catalog, name));
    }

    @Override
    public void forget(SchemaTableName name)
    {
        metastores.forget(name);
    }

    @Override
    public void forgetAll()
    {
        metastores.forgetAll();
    }

    @Override
    public CatalogTable planTable(ConnectorSession session, SchemaTableName name, Optional<TableRoot> location)
    {
        Entries.checkName(name.getTableName());
        Database database = database(session, name.getSchemaName());
        if (metastores.currentEntry(session, name).isPresent()) {
            throw Entries.taken(name, null);
        }
        if (location.isPresent()) {
            return new CatalogTable(name, location.get(), CatalogTable.Ownership.EXTERNAL);
        }
        String parent = database.getLocation()
                .orElseThrow(() -> new TrinoException(NOT_SUPPORTED, "The 'location' property must be specified either for the table or the schema: " + name));
        return new CatalogTable(name, folders.newFolder(session, Entries.parseLocation(parent, name.getSchemaName()), name.getTableName()), CatalogTable.Ownership.MANAGED);
    }

    @Override
    public void publish(ConnectorSession session, CatalogTable table)
    {
        try {
            register(session, table);
        }
        catch (TrinoException e) {
            // After a timeout the entry may yet appear, and then needs its files
            if (table.ownership() == CatalogTable.Ownership.MANAGED && isRefusal(e) && entryOf(session, table).isEmpty()) {
                folders.discard(session, table);
            }
            throw e;
        }
    }

    @Override
    public void register(ConnectorSession session, CatalogTable table)
    {
        metastores.create(session, Entries.of(session, table));
    }

    @Override
    public void unregister(ConnectorSession session, CatalogTable table)
    {
        metastores.drop(session, unchanged(session, table).getSchemaTableName());
    }

    @Override
    public void dropTable(ConnectorSession session, CatalogTable table)
    {
        Optional<Folder> folder = Optional.of(table)
                .filter(_ -> table.ownership() == CatalogTable.Ownership.MANAGED)
                .map(_ -> folders.deletable(session, table, schemaLocation(session, table.name().getSchemaName())));
        // The name goes first, so that nobody reads a table that is half deleted
        unregister(session, table);
        folder.ifPresent(ManagedFolders::delete);
    }

    @Override
    public void renameTable(ConnectorSession session, CatalogTable table, SchemaTableName target)
    {
        database(session, target.getSchemaName());
        metastores.rename(session, unchanged(session, table), target);
    }

    @Override
    public Optional<ConnectorViewDefinition> findView(ConnectorSession session, SchemaTableName name)
    {
        return metastores.entry(session, name).flatMap(Entries::view);
    }

    @Override
    public void createView(ConnectorSession session, SchemaTableName name, ConnectorViewDefinition view, boolean replace)
    {
        Entries.checkName(name.getTableName());
        database(session, name.getSchemaName());
        Optional<Table> replaced = metastores.currentEntry(session, name).filter(entry -> replace && ViewReaderUtil.isTrinoView(entry));
        // Whoever changes a view's comment does not become its definer
        Optional<String> owner = view.getOwner().or(() -> replaced.map(Table::getOwner).orElse(Optional.of(session.getUser())));
        Table entry = Entries.of(session, name, view, owner, version.toString());
        if (replaced.isPresent()) {
            metastores.of(session).replaceTable(name.getSchemaName(), name.getTableName(), entry, Entries.privileges(entry), ImmutableMap.of());
        }
        else {
            metastores.create(session, entry);
        }
    }

    @Override
    public void renameView(ConnectorSession session, SchemaTableName name, SchemaTableName target)
    {
        database(session, target.getSchemaName());
        metastores.rename(session, viewEntry(session, name), target);
    }

    @Override
    public void dropView(ConnectorSession session, SchemaTableName name)
    {
        metastores.drop(session, viewEntry(session, name).getSchemaTableName());
    }

    private Table viewEntry(ConnectorSession session, SchemaTableName name)
    {
        return metastores.currentEntry(session, name).filter(ViewReaderUtil::isTrinoView).orElseThrow(() -> new ViewNotFoundException(name));
    }

    private Table unchanged(ConnectorSession session, CatalogTable table)
    {
        return entryOf(session, table).orElseThrow(() -> new TableNotFoundException(table.name()));
    }

    // Empty if the name has since gone to another table
    private Optional<Table> entryOf(ConnectorSession session, CatalogTable table)
    {
        return metastores.currentEntry(session, table.name()).filter(HiveUtil::isDeltaLakeTable).filter(entry -> Entries.table(entry).equals(Optional.of(table)));
    }

    private Database database(ConnectorSession session, String schema)
    {
        return Optional.of(schema).filter(Metastores::isVisible).flatMap(metastores.of(session)::getDatabase)
                .filter(database -> database.getDatabaseName().toLowerCase(ENGLISH).equals(schema))
                .orElseThrow(() -> new TrinoException(StandardErrorCode.SCHEMA_NOT_FOUND, "Schema %s not found".formatted(schema)));
    }

    private static boolean isRefusal(TrinoException failure)
    {
        return failure.getErrorCode().getType() == ErrorType.USER_ERROR || getCausalChain(failure).stream().anyMatch(cause -> cause instanceof InvalidObjectException
                || cause instanceof InvalidInputException
                || cause instanceof AccessDeniedException
                || cause instanceof ResourceNumberLimitExceededException);
    }
}
