package dev.silt.plugin.systemtable;

import dev.silt.plugin.table.TransactionTables;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;

import java.util.Optional;

/**
 * Finds the tables that show a table's log, for one transaction.
 */
public record MetadataTables(TransactionTables tables)
{
    public Optional<SystemTable> find(ConnectorSession session, SchemaTableName name)
    {
        return Optional.empty();
    }
}
