package dev.silt.plugin.statistics;

import com.google.common.collect.ImmutableList;
import com.google.inject.Inject;
import dev.silt.metadata.feature.IdentityColumn;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.FieldKeys;
import dev.silt.metadata.storage.TableStore;
import dev.silt.plugin.table.OpenTable;
import dev.silt.plugin.table.TableStores;
import dev.silt.plugin.table.WriteHandle;
import io.airlift.log.Logger;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.statistics.ComputedStatistics;
import io.trino.spi.statistics.TableStatisticsMetadata;

import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * Keeps extended statistics in step with statements that write. None of this makes a request, or fails a statement that has committed.
 */
public record WriteStatistics(StatisticsStore statistics, TableStores stores)
{
    private static final Logger log = Logger.get(WriteStatistics.class);

    @Inject
    public WriteStatistics {}

    public static TableStatisticsMetadata request(ConnectorSession session, ConnectorTableMetadata table)
    {
        if (!StatisticsProperties.collectsOnWrite(session)) {
            return TableStatisticsMetadata.empty();
        }
        return Aggregations.request(
                table.getColumns().stream().filter(column -> !column.isHidden() && Aggregations.canCount(column.getType())).collect(toImmutableMap(ColumnMetadata::getName, ColumnMetadata::getType)),
                ImmutableList.of());
    }

    public void afterInsert(ConnectorSession session, WriteHandle write, Collection<ComputedStatistics> computed)
    {
        if (!write.repeat()) {
            // Other writers' files may be older than ours, and the next ANALYZE must still read them
            attempt(session, write, (store, table) -> add(store, table, Instant.EPOCH, computed));
        }
    }

    public void afterCreate(ConnectorSession session, WriteHandle write, Collection<ComputedStatistics> computed)
    {
        attempt(session, write, (store, table) -> {
            if (write.source().isPresent()) {
                statistics.discard(store, table);
            }
            add(store, table, Instant.now(), computed);
        });
    }

    public void afterTruncate(OpenTable table)
    {
        statistics.discard(table.store(), table.definition());
    }

    private void attempt(ConnectorSession session, WriteHandle write, BiConsumer<TableStore, TableDefinition> task)
    {
        try {
            TableStore store = stores.open(session, write.table());
            task.accept(store, write.definition(store));
        }
        catch (RuntimeException e) {
            log.warn(e, "Cannot keep the statistics of a write to %s", write);
        }
    }

    private void add(TableStore store, TableDefinition table, Instant analyzedUntil, Collection<ComputedStatistics> computed)
    {
        // The engine does not see the values that sinks generate
        Set<String> identities = IdentityColumn.of(table).stream().map(IdentityColumn::name).collect(toImmutableSet());
        List<Column> columns = table.schema().columns().stream()
                .filter(column -> !identities.contains(column.name()) && !column.root().metadata().containsKey(FieldKeys.GENERATION))
                .toList();
        Map<String, Sketch> sketches = Aggregations.sketches(columns, computed);
        if (!sketches.isEmpty() && Aggregations.rowCount(computed) > 0) {
            statistics.add(store, table, ExtendedStatistics.of(table, analyzedUntil, sketches, false));
        }
    }
}
