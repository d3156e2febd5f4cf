package dev.silt.plugin.catalog;

import dev.silt.metadata.storage.TableRoot;
import io.trino.spi.connector.CatalogSchemaTableName;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.TrinoPrincipal;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Maps names to the locations of Delta tables. Everything else about a table is in its log.
 */
public interface DeltaCatalog
{
    List<String> listSchemas(ConnectorSession session);

    /**
     * Creates a schema.
     *
     * @param location where the schema's new tables go
     */
    void createSchema(ConnectorSession session, String schema, Optional<TableRoot> location);

    /**
     * For a catalog whose schemas have owners.
     */
    default void createSchema(ConnectorSession session, String schema, Optional<TableRoot> location, TrinoPrincipal owner)
    {
        createSchema(session, schema, location);
    }

    Optional<TableRoot> schemaLocation(ConnectorSession session, String schema);

    void dropSchema(ConnectorSession session, String schema);

    /**
     * Tables and views.
     */
    Map<SchemaTableName, RelationType> listRelations(ConnectorSession session, String schema);

    /**
     * An {@link CatalogTable.Ownership#IMPLIED implied} table may turn out to have no log, and then does not exist.
     *
     * @throws NotDeltaTableException if the name is another kind of table's
     */
    Optional<CatalogTable> findTable(ConnectorSession session, SchemaTableName name);

    /**
     * Where another of Trino's catalogs serves a name that is not a Delta table's.
     */
    default Optional<CatalogSchemaTableName> redirect(ConnectorSession session, SchemaTableName name)
    {
        return Optional.empty();
    }

    /**
     * Drops whatever is remembered of a name.
     */
    void forget(SchemaTableName name);

    default void forgetAll() {}

    /**
     * The entry that a new table will have. Nothing is stored yet.
     */
    CatalogTable planTable(ConnectorSession session, SchemaTableName name, Optional<TableRoot> location);

    /**
     * Names a new table, once its log exists. Fails if the name is taken.
     */
    void publish(ConnectorSession session, CatalogTable table);

    /**
     * Names an external table that was there before, perhaps under another name too. Fails if the name is taken.
     */
    void register(ConnectorSession session, CatalogTable table);

    /**
     * Frees the name and keeps the files.
     */
    void unregister(ConnectorSession session, CatalogTable table);

    /**
     * Frees the name, and deletes the files of a table that is not external.
     */
    void dropTable(ConnectorSession session, CatalogTable table);

    /**
     * Moves no files.
     */
    void renameTable(ConnectorSession session, CatalogTable table, SchemaTableName target);

    Optional<ConnectorViewDefinition> findView(ConnectorSession session, SchemaTableName name);

    /**
     * Fails if the name is a table's or, unless it may be replaced, a view's.
     */
    void createView(ConnectorSession session, SchemaTableName name, ConnectorViewDefinition view, boolean replace);

    void renameView(ConnectorSession session, SchemaTableName name, SchemaTableName target);

    void dropView(ConnectorSession session, SchemaTableName name);
}
