package dev.silt.plugin.pushdown;

import dev.silt.metadata.schema.Column;
import dev.silt.plugin.config.SessionProperties;
import dev.silt.plugin.table.SiltTableHandle;
import dev.silt.plugin.table.TransactionTables;
import io.trino.plugin.base.expression.ConnectorExpressions;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.ConstraintApplicationResult;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Guards against scanning a whole partitioned table by mistake. Any condition on a partition column will do, whether or not it skips files.
 */
public final class RequiredPartitionFilter
{
    private RequiredPartitionFilter() {}

    /**
     * Adds to the result of pushing a filter down that the filter named a partition column.
     */
    public static Optional<ConstraintApplicationResult<ConnectorTableHandle>> note(
            ConnectorSession session, ConnectorTableHandle table, Constraint constraint, Optional<ConstraintApplicationResult<ConnectorTableHandle>> pushed)
    {
        if (!SessionProperties.isPartitionFilterRequired(session) || SiltTableHandle.from(table).partitionFiltered() || !namesPartitionColumn(constraint)) {
            return pushed;
        }
        ConstraintApplicationResult<ConnectorTableHandle> result = pushed.orElseGet(() -> new ConstraintApplicationResult<>(table, constraint.getSummary(), constraint.getExpression(), false));
        return Optional.of(result.transform(handle -> SiltTableHandle.from(handle).asPartitionFiltered()));
    }

    public static void check(ConnectorSession session, TransactionTables tables, SiltTableHandle handle)
    {
        if (!SessionProperties.isPartitionFilterRequired(session) || handle.partitionFiltered()) {
            return;
        }
        List<String> columns = tables.open(session, handle).definition().metadata().partitionColumns();
        if (!columns.isEmpty()) {
            throw new TrinoException(StandardErrorCode.QUERY_REJECTED, "Filter required on %s for at least one partition column: %s".formatted(handle.name(), String.join(", ", columns)));
        }
    }

    private static boolean namesPartitionColumn(Constraint constraint)
    {
        return Stream.concat(
                        constraint.getSummary().getDomains().stream().flatMap(domains -> domains.keySet().stream()),
                        ConnectorExpressions.extractVariables(constraint.getExpression()).stream().map(variable -> constraint.getAssignments().get(variable.getName())))
                .anyMatch(handle -> handle instanceof Column column && column.role() == Column.Role.PARTITION);
    }
}
