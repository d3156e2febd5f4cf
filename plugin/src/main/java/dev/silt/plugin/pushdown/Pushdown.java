package dev.silt.plugin.pushdown;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.skipping.ChunkStatistics;
import dev.silt.metadata.skipping.FileFilter;
import dev.silt.metadata.skipping.TopRows;
import dev.silt.plugin.table.OpenTable;
import dev.silt.plugin.table.SiltTableHandle;
import dev.silt.plugin.table.TransactionTables;
import dev.silt.split.Scan;
import io.trino.spi.connector.AggregateFunction;
import io.trino.spi.connector.AggregationApplicationResult;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.ConstraintApplicationResult;
import io.trino.spi.connector.LimitApplicationResult;
import io.trino.spi.connector.SortItem;
import io.trino.spi.connector.SortOrder;
import io.trino.spi.connector.TopNApplicationResult;
import io.trino.spi.predicate.TupleDomain;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the optimizer may hand to a scan, for one transaction. Limits only choose files; the engine still applies them.
 */
public record Pushdown(TransactionTables tables)
{
    public Optional<ConstraintApplicationResult<ConnectorTableHandle>> filter(ConnectorSession session, ConnectorTableHandle table, Constraint constraint)
    {
        return FilterPushdown.apply(tables.open(session, table), SiltTableHandle.from(table), constraint);
    }

    public Optional<LimitApplicationResult<ConnectorTableHandle>> limit(ConnectorSession session, ConnectorTableHandle table, long limit)
    {
        SiltTableHandle handle = SiltTableHandle.from(table);
        if (!handle.scan().coversWholeFiles() || handle.scan().limit().orElse(Long.MAX_VALUE) <= limit) {
            return Optional.empty();
        }
        return Optional.of(new LimitApplicationResult<>(handle.withScan(handle.scan().withLimit(limit)), false, false));
    }

    public Optional<TopNApplicationResult<ConnectorTableHandle>> topN(ConnectorSession session, ConnectorTableHandle table, long count, List<SortItem> order, Map<String, ColumnHandle> assignments)
    {
        SiltTableHandle handle = SiltTableHandle.from(table);
        Scan scan = handle.scan();
        Column column = (Column) assignments.get(order.getFirst().getName());
        if (!scan.coversWholeFiles() || !TopRows.supports(column)) {
            return Optional.empty();
        }
        OpenTable open = tables.open(session, handle);
        SortOrder direction = order.getFirst().getSortOrder();
        TopRows top = new TopRows(column, direction.isAscending(), count);
        ChunkStatistics.attach(open.store(), open.snapshot().files(open.store(), new FileFilter(scan.predicate())), ImmutableSet.of(column))
                .drain(chunk -> top.add(chunk.getKey(), chunk.getValue()));
        return top.domain(direction.isNullsFirst())
                .map(domain -> scan.withFilter(scan.enforced(), TupleDomain.withColumnDomains(ImmutableMap.of(column, domain))))
                .map(narrowed -> new TopNApplicationResult<>(handle.withScan(narrowed), false, false));
    }

    public Optional<AggregationApplicationResult<ConnectorTableHandle>> aggregation(
            ConnectorSession session, ConnectorTableHandle table, List<AggregateFunction> aggregates, Map<String, ColumnHandle> assignments, List<List<ColumnHandle>> groupingSets)
    {
        SiltTableHandle handle = SiltTableHandle.from(table);
        if (groupingSets.size() != 1 || handle.procedure().isPresent()) {
            return Optional.empty();
        }
        return AggregationPushdown.apply(tables.open(session, handle), handle, aggregates, assignments, groupingSets.getFirst());
    }
}
