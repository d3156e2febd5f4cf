package dev.silt.plugin.ddl;

import dev.silt.plugin.catalog.DeltaCatalog;
import dev.silt.plugin.catalog.NotDeltaTableException;
import dev.silt.plugin.table.TransactionTables;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.ViewNotFoundException;

import java.util.List;
import java.util.Optional;

/**
 * Trino's views, which the catalog stores.
 */
public record Views(DeltaCatalog catalog, TransactionTables tables)
{
    public Optional<ConnectorViewDefinition> find(ConnectorSession session, SchemaTableName name)
    {
        try {
            // The engine asks this of every table that it is about to open, so opening it now costs no request
            return tables.find(session, name).isPresent() ? Optional.empty() : catalog.findView(session, name);
        }
        catch (NotDeltaTableException _) {
            // The engine may yet redirect it
            return Optional.empty();
        }
    }

    public void setComment(ConnectorSession session, SchemaTableName name, Optional<String> comment)
    {
        ConnectorViewDefinition view = get(session, name);
        replace(session, name, view, view.getColumns(), comment);
    }

    public void setColumnComment(ConnectorSession session, SchemaTableName name, String columnName, Optional<String> comment)
    {
        ConnectorViewDefinition view = get(session, name);
        List<ConnectorViewDefinition.ViewColumn> columns = view.getColumns().stream()
                .map(column -> column.getName().equalsIgnoreCase(columnName) ? new ConnectorViewDefinition.ViewColumn(column.getName(), column.getType(), comment) : column)
                .toList();
        replace(session, name, view, columns, view.getComment());
    }

    private ConnectorViewDefinition get(ConnectorSession session, SchemaTableName name)
    {
        return catalog.findView(session, name).orElseThrow(() -> new ViewNotFoundException(name));
    }

    private void replace(ConnectorSession session, SchemaTableName name, ConnectorViewDefinition view, List<ConnectorViewDefinition.ViewColumn> columns, Optional<String> comment)
    {
        catalog.createView(session, name,
                new ConnectorViewDefinition(view.getOriginalSql(), view.getCatalog(), view.getSchema(), columns, comment, view.getOwner(), view.isRunAsInvoker(), view.getPath()), true);
    }
}
