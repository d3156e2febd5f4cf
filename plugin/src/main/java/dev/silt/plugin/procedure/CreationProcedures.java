package dev.silt.plugin.procedure;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.inject.Inject;
import com.google.inject.Provider;
import dev.silt.metadata.convert.Conversion;
import dev.silt.metadata.feature.TableConfiguration;
import dev.silt.metadata.maintenance.MaintainedTable;
import dev.silt.metadata.maintenance.ShallowClone;
import dev.silt.metadata.schema.DeltaTypes;
import dev.silt.plugin.catalog.CatalogTable;
import dev.silt.plugin.catalog.DeltaCatalog;
import dev.silt.plugin.config.SiltConfig;
import dev.silt.plugin.ddl.TableLifecycle;
import dev.silt.plugin.ddl.TableProperties;
import dev.silt.plugin.table.OpenTable;
import dev.silt.plugin.table.SiltTableHandle;
import dev.silt.plugin.table.TableAccess;
import dev.silt.plugin.table.TableStores;
import dev.silt.plugin.table.TransactionTables;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.procedure.Procedure;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeManager;
import jakarta.annotation.Nullable;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNullElse;

/**
 * {@code system.clone_table} and {@code system.convert_table}, which make a table of files that exist.
 */
public final class CreationProcedures
{
    private final MaintainedTables maintained;
    private final Provider<TransactionTables> tables;
    private final DeltaCatalog catalog;
    private final TableLifecycle lifecycle;
    private final TableStores stores;
    private final TypeManager types;
    private final SiltConfig config;

    @Inject
    CreationProcedures(MaintainedTables maintained, Provider<TransactionTables> tables, DeltaCatalog catalog, TableLifecycle lifecycle, TableStores stores, TypeManager types, SiltConfig config)
    {
        this.maintained = maintained;
        this.tables = tables;
        this.catalog = catalog;
        this.lifecycle = lifecycle;
        this.stores = stores;
        this.types = types;
        this.config = config;
    }

    Procedure cloneProcedure()
    {
        Procedure.Argument version = new Procedure.Argument("VERSION", BIGINT, false, null);
        return Calls.procedure("clone_table", this, "cloneTable", Calls.SCHEMA, Calls.TABLE, Calls.text("SOURCE_SCHEMA_NAME"), Calls.text("SOURCE_TABLE_NAME"), version);
    }

    Procedure convertProcedure()
    {
        Procedure.Argument partitionTypes = new Procedure.Argument("PARTITION_TYPES", DeltaTypes.mapType(VARCHAR, VARCHAR), false, null);
        return Calls.procedure("convert_table", this, "convertTable", Calls.SCHEMA, Calls.TABLE, Calls.text("TABLE_LOCATION"), partitionTypes);
    }

    public void cloneTable(ConnectorSession session, ConnectorAccessControl accessControl, String schema, String table, String sourceSchema, String sourceTable, @Nullable Long version)
    {
        SchemaTableName name = Calls.name("", schema, table);
        TableAccess access = new TableAccess(accessControl, Calls.name("source_", sourceSchema, sourceTable));
        accessControl.checkCanCreateTable(null, name, ImmutableMap.of());
        access.checkCanSelect();
        Calls.inPlugin(() -> {
            TransactionTables opened = tables.get();
            SiltTableHandle latest = Calls.find(session, opened, access.table());
            OpenTable source = opened.open(session, version == null ? latest : opened.atVersion(session, latest, version));
            // The clone has no row filter or mask, and a rule may know a column by its name of today or of then
            access.checkCanSelectEverythingAndFiles(opened.open(session, latest).definition().schema());
            access.checkCanSelectEverythingAndFiles(source.definition().schema());
            create(session, name, ImmutableMap.of(), clone -> new ShallowClone(clone, source.store(), source.snapshot()).create());
        });
    }

    public void convertTable(ConnectorSession session, ConnectorAccessControl accessControl, String schema, String table, String location, @Nullable Map<String, String> partitionTypes)
    {
        if (!config.isRegisterTableEnabled()) {
            throw new TrinoException(PERMISSION_DENIED, "convert_table procedure is disabled, since it reads any location; set delta.register-table-procedure.enabled=true to allow it");
        }
        SchemaTableName name = Calls.name("", schema, table);
        Map<String, Object> properties = ImmutableMap.of(TableProperties.LOCATION, TableStores.parseLocation(Calls.required(location, "table_location"), INVALID_PROCEDURE_ARGUMENT).url());
        accessControl.checkCanCreateTable(null, name, properties);
        Map<String, Type> givenTypes = parseTypes(requireNonNullElse(partitionTypes, ImmutableMap.of()));
        Map<String, String> defaults = config.isDeletionVectorsEnabled() ? ImmutableMap.of(TableConfiguration.DELETION_VECTORS, "true") : ImmutableMap.of();
        Calls.inPlugin(() -> create(session, name, properties, converted ->
                converted.transactions().commit(converted.store(), new Conversion(converted.store(), givenTypes, defaults).toTransaction(converted.operations()))));
    }

    private void create(ConnectorSession session, SchemaTableName name, Map<String, Object> properties, Consumer<MaintainedTable> firstCommit)
    {
        if (name.getTableName().contains("$")) {
            throw new TrinoException(INVALID_PROCEDURE_ARGUMENT, "table_name cannot hold $, which marks metadata tables: " + name);
        }
        if (tables.get().find(session, name).isPresent() || catalog.findView(session, name).isPresent()) {
            throw new TrinoException(TABLE_ALREADY_EXISTS, "Table already exists: " + name);
        }
        CatalogTable table = lifecycle.plan(session, new ConnectorTableMetadata(name, ImmutableList.of(), properties));
        firstCommit.accept(maintained.of(session, stores.open(session, table)));
        lifecycle.publish(session, table);
    }

    private Map<String, Type> parseTypes(Map<String, String> texts)
    {
        Map<String, Type> parsed = new HashMap<>();
        texts.forEach((column, text) -> {
            Type type;
            try {
                type = types.fromSqlType(Calls.required(text, "The type of " + column));
            }
            catch (RuntimeException e) {
                throw new TrinoException(INVALID_PROCEDURE_ARGUMENT, "partition_types has no valid type for column %s: %s".formatted(column, text), e);
            }
            if (parsed.put(column.strip().toLowerCase(ENGLISH), type) != null) {
                throw new TrinoException(INVALID_PROCEDURE_ARGUMENT, "partition_types names the column %s twice".formatted(column));
            }
        });
        return parsed;
    }
}
