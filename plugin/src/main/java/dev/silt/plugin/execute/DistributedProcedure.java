package dev.silt.plugin.execute;

import com.google.common.collect.ImmutableList;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.TableStore;
import dev.silt.plugin.table.OpenTable;
import dev.silt.split.Scan;
import io.airlift.slice.Slice;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.MemoryContext;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A table procedure that takes a WHERE clause and runs on the workers. Each split's page source does a part of the work,
 * and sends {@link Reports} through the engine to {@link #finish}. The engine may run a split twice, and then keeps the reports of one run.
 */
public non-sealed interface DistributedProcedure<A>
        extends TableProcedure<A>
{
    /**
     * The table's columns that page sources send to sinks, beside those of {@link Reports}.
     */
    default List<Column> shuffledColumns(A arguments)
    {
        return ImmutableList.of();
    }

    /**
     * On the coordinator, in a thread that may wait for storage. A split may be any record that travels as JSON.
     *
     * @param scan covers whole files
     */
    CloseableIterator<? extends ConnectorSplit> splits(ConnectorSession session, OpenTable table, Scan scan, A arguments);

    /**
     * On a worker. Its pages hold the shuffled columns, and then those of {@link Reports}.
     */
    ConnectorPageSource work(ConnectorSession session, TableStore store, ConnectorSplit split, A arguments, MemoryContext memory);

    /**
     * On a worker, for the rows that are not reports. Its fragments count as reports.
     */
    default Optional<ConnectorPageSink> sink(ConnectorSession session, TableStore store, A arguments)
    {
        return Optional.empty();
    }

    /**
     * On the coordinator. Returns the statement's result rows, in their order.
     */
    Map<String, Long> finish(ConnectorSession session, OpenTable table, A arguments, Collection<Slice> reports);
}
