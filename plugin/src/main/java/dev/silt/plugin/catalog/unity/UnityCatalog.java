package dev.silt.plugin.catalog.unity;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.inject.Inject;
import dev.silt.metadata.feature.TableConfiguration;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.plugin.catalog.CatalogTable;
import dev.silt.plugin.catalog.DeltaCatalog;
import dev.silt.plugin.catalog.NotDeltaTableException;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.SCHEMA_ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static java.util.Locale.ENGLISH;

/**
 * One catalog of a Unity Catalog server. Nothing of it is cached.
 */
final class UnityCatalog
        implements DeltaCatalog
{
    private static final String MANAGED_FEATURE = "delta.feature.catalogManaged";
    // What the catalog asks of a managed table at its creation, and so of the one that replaces it
    private static final Set<String> KEPT_PROPERTIES = ImmutableSet.of(
            "io.unitycatalog.tableId",
            TableConfiguration.CHECKPOINT_POLICY,
            TableConfiguration.DELETION_VECTORS,
            TableConfiguration.IN_COMMIT_TIMESTAMPS,
            TableConfiguration.STATISTICS_AS_JSON,
            TableConfiguration.STATISTICS_AS_STRUCT);

    private final UnityClient client;
    private final DeltaApi api;
    private final UnityDirectory directory;
    private final UnityCreation creation;

    @Inject
    UnityCatalog(UnityClient client, DeltaApi api, UnityDirectory directory, UnityCreation creation)
    {
        this.client = client;
        this.api = api;
        this.directory = directory;
        this.creation = creation;
    }

    @Override
    public List<String> listSchemas(ConnectorSession session)
    {
        // Databricks has one of its own in every catalog
        return directory.schemas().stream().map(name -> name.toLowerCase(ENGLISH)).filter(name -> !name.equals("information_schema")).distinct().toList();
    }

    @Override
    public void createSchema(ConnectorSession session, String schema, Optional<TableRoot> location)
    {
        ObjectNode request = UnityClient.object().put("catalog_name", directory.catalog()).put("name", UnityName.checkLegal(schema));
        location.ifPresent(root -> request.put("storage_root", UnityLocations.toUri(root)));
        String action = "create schema %s.%s".formatted(directory.catalog(), schema);
        Reply reply = change("POST", "/schemas", Optional.of(request), action);
        if (reply.isAlreadyExists()) {
            throw new TrinoException(SCHEMA_ALREADY_EXISTS, "Schema already exists: " + schema);
        }
        UnityClient.expect(reply, action);
    }

    @Override
    public Optional<TableRoot> schemaLocation(ConnectorSession session, String schema)
    {
        return directory.findSchema(schema).map(found -> found.path("storage_root").textValue()).map(uri -> UnityLocations.fromUri(uri, "read schema " + schema));
    }

    @Override
    public void dropSchema(ConnectorSession session, String schema)
    {
        // Never forced: it may hold volumes, models and tables that Trino does not show
        String action = "drop schema %s.%s".formatted(directory.catalog(), schema);
        UnityClient.expect(change("DELETE", directory.schemaPath(directory.requireSchema(schema)), Optional.empty(), action), action);
    }

    @Override
    public Map<SchemaTableName, RelationType> listRelations(ConnectorSession session, String schema)
    {
        return Maps.toMap(Lists.transform(directory.tables(schema, UnityCatalog::isDelta), table -> new SchemaTableName(schema, table)), _ -> RelationType.TABLE);
    }

    @Override
    public Optional<CatalogTable> findTable(ConnectorSession session, SchemaTableName name)
    {
        return directory.findTable(name).map(table -> {
            if (!isDelta(table)) {
                throw new NotDeltaTableException(name);
            }
            String action = "read table " + name;
            JsonNode properties = table.path("properties");
            boolean managesLog = isManaged(table) && properties.has(MANAGED_FEATURE);
            UnityTable entry = new UnityTable(
                    managesLog ? UnityTable.Kind.CATALOG_MANAGED : UnityTable.Kind.PLAIN,
                    new UnityName(directory.catalog(), UnityClient.field(table, "schema_name", action).asText(), UnityDirectory.name(table)),
                    UnityClient.field(table, "table_id", action).asText(),
                    Maps.toMap(Sets.filter(KEPT_PROPERTIES, key -> managesLog && properties.hasNonNull(key)), key -> properties.get(key).asText()));
            TableRoot root = UnityLocations.fromUri(UnityClient.field(table, "storage_location", action).asText(), action);
            return entry.toEntry(name, root, isManaged(table) ? CatalogTable.Ownership.MANAGED : CatalogTable.Ownership.EXTERNAL);
        });
    }

    @Override
    public void forget(SchemaTableName name) {}

    @Override
    public CatalogTable planTable(ConnectorSession session, SchemaTableName name, Optional<TableRoot> location)
    {
        return creation.plan(name, location);
    }

    @Override
    public void publish(ConnectorSession session, CatalogTable table)
    {
        creation.publish(session, table);
    }

    @Override
    public void register(ConnectorSession session, CatalogTable table)
    {
        creation.publish(session, table);
    }

    @Override
    public void unregister(ConnectorSession session, CatalogTable table)
    {
        if (table.ownership() != CatalogTable.Ownership.EXTERNAL) {
            throw new TrinoException(NOT_SUPPORTED, "Table %s cannot be unregistered: Unity Catalog manages it, and would delete its files".formatted(table.name()));
        }
        dropTable(session, table);
    }

    /**
     * The catalog deletes a managed table's files, in its own time.
     */
    @Override
    public void dropTable(ConnectorSession session, CatalogTable table)
    {
        UnityName name = UnityTable.of(table).orElseThrow().name();
        String action = "drop table " + name;
        Reply reply = change("DELETE", name.classicPath(), Optional.empty(), action);
        if (reply.status() == 404) {
            throw new TableNotFoundException(table.name());
        }
        UnityClient.expect(reply, action);
    }

    @Override
    public void renameTable(ConnectorSession session, CatalogTable table, SchemaTableName target)
    {
        if (!target.getSchemaName().equals(table.name().getSchemaName())) {
            throw new TrinoException(NOT_SUPPORTED, "Unity Catalog cannot move table %s to another schema".formatted(table.name()));
        }
        api.checkAvailable();
        UnityName name = UnityTable.of(table).orElseThrow().name();
        String action = "rename table " + name;
        JsonNode request = UnityClient.object().put("new-name", UnityName.checkLegal(target.getTableName()));
        Reply reply = creation.claim(target, () -> change("POST", name.deltaPath() + "/rename", Optional.of(request), action));
        if (reply.isAlreadyExists()) {
            throw alreadyExists(target);
        }
        UnityClient.expect(reply, action);
    }

    @Override
    public Optional<ConnectorViewDefinition> findView(ConnectorSession session, SchemaTableName name)
    {
        return Optional.empty();
    }

    @Override
    public void createView(ConnectorSession session, SchemaTableName name, ConnectorViewDefinition view, boolean replace)
    {
        throw noViews();
    }

    @Override
    public void renameView(ConnectorSession session, SchemaTableName name, SchemaTableName target)
    {
        throw noViews();
    }

    @Override
    public void dropView(ConnectorSession session, SchemaTableName name)
    {
        throw noViews();
    }

    static TrinoException alreadyExists(SchemaTableName name)
    {
        return new TrinoException(TABLE_ALREADY_EXISTS, "Table already exists: " + name);
    }

    /**
     * Sent once: a second try could hit what has taken the name since.
     */
    private Reply change(String method, String path, Optional<JsonNode> body, String action)
    {
        return client.call(method, path, body, false, "tell whether it could " + action);
    }

    private static boolean isManaged(JsonNode table)
    {
        return table.path("table_type").asText().equals("MANAGED");
    }

    private static boolean isDelta(JsonNode table)
    {
        return table.path("data_source_format").asText().equals("DELTA") && (isManaged(table) || table.path("table_type").asText().equals("EXTERNAL"));
    }

    private static TrinoException noViews()
    {
        return new TrinoException(NOT_SUPPORTED, "Unity Catalog cannot hold Trino's views; create the view in another catalog");
    }
}
