package dev.silt.plugin.systemtable;

import dev.silt.plugin.table.OpenTable;
import dev.silt.plugin.table.TableAccess;
import dev.silt.plugin.table.TransactionTables;
import io.trino.plugin.base.classloader.ClassLoaderSafeSystemTable;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.type.StandardTypes;
import io.trino.spi.type.TypeManager;

import java.util.Optional;
import java.util.function.Function;

/**
 * Finds the tables that show a table's log, for one transaction.
 */
public record MetadataTables(TransactionTables tables, TypeManager types)
{
    public Optional<SystemTable> find(ConnectorSession session, SchemaTableName name)
    {
        int separator = name.getTableName().lastIndexOf('$');
        if (separator <= 0) {
            return Optional.empty();
        }
        SchemaTableName base = new SchemaTableName(name.getSchemaName(), name.getTableName().substring(0, separator));
        return kind(session, name.getTableName().substring(separator + 1)).flatMap(kind -> tables.find(session, base).map(handle -> {
            OpenTable table = tables.open(session, handle);
            SystemTable adapted = kind.apply(table).adapt(name, table.snapshot().schema(), accessControl -> new TableAccess(accessControl, base));
            return new ClassLoaderSafeSystemTable(adapted, getClass().getClassLoader());
        }));
    }

    private Optional<Function<OpenTable, LogTable<?>>> kind(ConnectorSession session, String suffix)
    {
        return Optional.ofNullable(switch (suffix) {
            case "history" -> table -> new CommitTables(table.store(), table.snapshot()).history(session.getTimeZoneKey());
            case "transactions" -> table -> new CommitTables(table.store(), table.snapshot()).transactions(types.fromSqlType(StandardTypes.JSON));
            case "actions" -> table -> new CommitTables(table.store(), table.snapshot()).actions(types.fromSqlType(StandardTypes.JSON));
            case "files" -> table -> new FileTables(table.store(), table.snapshot()).files();
            case "partitions" -> table -> new FileTables(table.store(), table.snapshot()).partitions();
            case "properties" -> table -> new DefinitionTables(table.store(), table.snapshot()).properties();
            case "detail" -> table -> new DefinitionTables(table.store(), table.snapshot()).detail();
            default -> null;
        });
    }
}
