package dev.silt.plugin.security;

import com.google.common.collect.Sets;
import dev.silt.metadata.schema.Column;
import dev.silt.plugin.table.OpenTransactions;
import dev.silt.plugin.table.TableAccess;
import io.trino.plugin.base.security.ForwardingConnectorAccessControl;
import io.trino.spi.connector.ColumnSchema;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSecurityContext;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.AccessDeniedException;

import java.util.List;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * A file's path spells its partition values, so reading {@code $path} takes the right to see those.
 */
public final class PathGuard
        extends ForwardingConnectorAccessControl
{
    private final ConnectorAccessControl rules;
    private final OpenTransactions transactions;

    public PathGuard(ConnectorAccessControl rules, OpenTransactions transactions)
    {
        this.rules = rules;
        this.transactions = transactions;
    }

    @Override
    protected ConnectorAccessControl delegate()
    {
        return rules;
    }

    @Override
    public void checkCanSelectFromColumns(ConnectorSecurityContext context, SchemaTableName table, Optional<String> branch, Set<String> columns)
    {
        rules.checkCanSelectFromColumns(context, table, branch, revealedBy(context, table, columns));
    }

    @Override
    public void checkCanCreateViewWithSelectFromColumns(ConnectorSecurityContext context, SchemaTableName table, Optional<String> branch, Set<String> columns)
    {
        rules.checkCanCreateViewWithSelectFromColumns(context, table, branch, revealedBy(context, table, columns));
    }

    private Set<String> revealedBy(ConnectorSecurityContext context, SchemaTableName table, Set<String> columns)
    {
        if (!columns.contains(Column.PATH.name())) {
            return columns;
        }
        List<ColumnSchema> partitions = transactions.get(context.getTransactionHandle()).openSchemas(table).stream()
                .flatMap(schema -> schema.partitionColumns().stream())
                .map(TableAccess::describe)
                .distinct()
                .toList();
        if (!partitions.isEmpty() && !rules.getColumnMasks(context, table, partitions).isEmpty()) {
            throw new AccessDeniedException("Cannot select $path from table %s, since it shows the values of a masked partition column".formatted(table));
        }
        return Sets.union(columns, partitions.stream().map(ColumnSchema::getName).collect(toImmutableSet()));
    }
}
