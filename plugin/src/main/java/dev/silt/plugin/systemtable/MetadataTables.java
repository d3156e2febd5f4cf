package dev.silt.plugin.systemtable;

import dev.silt.plugin.table.TransactionTables;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.type.TypeManager;

import java.util.Optional;

/**
 * Finds the tables that show a table's log, for one transaction.
 */
public record MetadataTables(TransactionTables tables, TypeManager types)
{
    public MetadataTables(TransactionTables tables)
    {
        this(tables, null);
    }

    public Optional<SystemTable> find(ConnectorSession session, SchemaTableName name)
    {
        return Optional.empty();
    }
}
