package dev.silt.plugin.security;

import com.google.inject.Inject;
import dev.silt.plugin.table.OpenTransactions;
import io.trino.spi.QueryId;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSecurityContext;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.util.Optional;

/**
 * The row filters of the catalog's own rules. The engine does not tell a scan of those that the server's access control adds.
 */
public record RowFilters(Optional<ConnectorAccessControl> rules)
{
    @Inject
    public RowFilters {}

    public boolean applyTo(ConnectorSession session, SchemaTableName table)
    {
        // Rules depend on the identity alone
        ConnectorSecurityContext context = new ConnectorSecurityContext(new OpenTransactions.Handle(""), session.getIdentity(), new QueryId(session.getQueryId()));
        return rules.filter(control -> !control.getRowFilters(context, table).isEmpty()).isPresent();
    }
}
