package dev.silt.plugin.pushdown;

import dev.silt.plugin.table.SiltTableHandle;
import dev.silt.plugin.table.TransactionTables;
import io.trino.spi.connector.AggregateFunction;
import io.trino.spi.connector.AggregationApplicationResult;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.ConstraintApplicationResult;
import io.trino.spi.connector.LimitApplicationResult;
import io.trino.spi.connector.SortItem;
import io.trino.spi.connector.TopNApplicationResult;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the optimizer may hand to a scan, for one transaction.
 */
public record Pushdown(TransactionTables tables)
{
    public Optional<ConstraintApplicationResult<ConnectorTableHandle>> filter(ConnectorSession session, ConnectorTableHandle table, Constraint constraint)
    {
        return FilterPushdown.apply(SiltTableHandle.from(table), constraint);
    }

    public Optional<LimitApplicationResult<ConnectorTableHandle>> limit(ConnectorSession session, ConnectorTableHandle table, long limit)
    {
        return Optional.empty();
    }

    public Optional<TopNApplicationResult<ConnectorTableHandle>> topN(ConnectorSession session, ConnectorTableHandle table, long count, List<SortItem> order, Map<String, ColumnHandle> assignments)
    {
        return Optional.empty();
    }

    public Optional<AggregationApplicationResult<ConnectorTableHandle>> aggregation(
            ConnectorSession session, ConnectorTableHandle table, List<AggregateFunction> aggregates, Map<String, ColumnHandle> assignments, List<List<ColumnHandle>> groupingSets)
    {
        return Optional.empty();
    }
}
