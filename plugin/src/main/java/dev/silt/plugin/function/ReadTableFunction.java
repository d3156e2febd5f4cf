package dev.silt.plugin.function;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.inject.Inject;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.plugin.catalog.CatalogTable;
import dev.silt.plugin.config.SiltConfig;
import dev.silt.plugin.ddl.TableProperties;
import dev.silt.plugin.table.OpenTable;
import dev.silt.plugin.table.OpenTransactions;
import dev.silt.plugin.table.SiltTableHandle;
import dev.silt.plugin.table.TableStores;
import dev.silt.plugin.table.TransactionTables;
import io.airlift.slice.Slice;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTableVersion;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.PointerType;
import io.trino.spi.connector.SchemaRoutineName;
import io.trino.spi.function.table.AbstractConnectorTableFunction;
import io.trino.spi.function.table.Argument;
import io.trino.spi.function.table.ReturnTypeSpecification;
import io.trino.spi.function.table.ScalarArgument;
import io.trino.spi.function.table.ScalarArgumentSpecification;
import io.trino.spi.function.table.TableFunctionAnalysis;

import java.util.List;
import java.util.Map;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * {@code system.read_table}: a table by its location. The engine turns the call into an ordinary scan.
 */
public final class ReadTableFunction
        extends AbstractConnectorTableFunction
{
    private static final String LOCATION = "LOCATION";
    private static final String VERSION = "VERSION";

    private final OpenTransactions transactions;
    private final boolean enabled;

    @Inject
    public ReadTableFunction(OpenTransactions transactions, SiltConfig config)
    {
        super(CatalogTable.UNNAMED.getSchemaName(),
                CatalogTable.UNNAMED.getTableName(),
                ImmutableList.of(
                        ScalarArgumentSpecification.builder().name(LOCATION).type(VARCHAR).build(),
                        ScalarArgumentSpecification.builder().name(VERSION).type(BIGINT).defaultValue(null).build()),
                ReturnTypeSpecification.GenericTable.GENERIC_TABLE,
                "The rows of the Delta table at a location");
        this.transactions = transactions;
        this.enabled = config.isRegisterTableEnabled();
    }

    @Override
    public TableFunctionAnalysis analyze(ConnectorSession session, ConnectorTransactionHandle transaction, Map<String, Argument> arguments, ConnectorAccessControl accessControl)
    {
        if (!enabled) {
            throw new TrinoException(PERMISSION_DENIED, "read_table is disabled; set delta.register-table-procedure.enabled=true to allow it");
        }
        Slice location = (Slice) ((ScalarArgument) arguments.get(LOCATION)).getValue();
        if (location == null) {
            throw new TrinoException(StandardErrorCode.INVALID_FUNCTION_ARGUMENT, "read_table: location must not be null");
        }
        TableRoot root = TableStores.parseLocation(location.toStringUtf8(), StandardErrorCode.INVALID_FUNCTION_ARGUMENT);
        // A location gets round every rule that goes by a table's name, so this takes all that registering a table does
        accessControl.checkCanExecuteProcedure(null, new SchemaRoutineName("system", "register_table"));
        accessControl.checkCanCreateTable(null, CatalogTable.UNNAMED, ImmutableMap.of(TableProperties.LOCATION, root.url()));

        TransactionTables tables = transactions.get(transaction);
        ConnectorTableHandle latest = tables.load(session, new CatalogTable(CatalogTable.UNNAMED, root, CatalogTable.Ownership.EXTERNAL)).orElseThrow();
        Object version = ((ScalarArgument) arguments.get(VERSION)).getValue();
        SiltTableHandle handle = version == null ? SiltTableHandle.from(latest) : tables.asOf(session, latest, new ConnectorTableVersion(PointerType.TARGET_ID, BIGINT, version));
        OpenTable table = tables.open(session, handle);
        // The transaction may have loaded the same table by its name, through a catalog that this call lacks
        List<Column> columns = TableDefinition.of(table.store(), table.definition().protocol(), table.definition().metadata()).schema().columns();
        if (columns.isEmpty()) {
            throw table.store().error(NOT_SUPPORTED, "it has no columns");
        }
        return new ScanFunctionHandle(handle, columns).toAnalysis();
    }
}
