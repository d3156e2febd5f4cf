package dev.silt.plugin.write;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.silt.merge.sink.DeleteWriter;
import dev.silt.merge.sink.WriteResult;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.commit.Operation;
import dev.silt.metadata.commit.Transaction;
import dev.silt.metadata.commit.Transactions;
import dev.silt.metadata.schema.Column;
import dev.silt.plugin.table.OpenTable;
import dev.silt.plugin.table.Operations;
import dev.silt.plugin.table.SiltTableHandle;
import dev.silt.plugin.table.TransactionTables;
import dev.silt.plugin.table.WriteHandle;
import io.airlift.slice.Slice;
import io.trino.spi.Node;
import io.trino.spi.NodeManager;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTableLayout;
import io.trino.spi.predicate.TupleDomain;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;

import static java.util.Locale.ENGLISH;

/**
 * The coordinator's part of INSERT, DELETE, UPDATE and MERGE.
 */
public final class TableWrites
{
    private final TransactionTables tables;
    private final Transactions transactions;

    private final Supplier<List<String>> nodes;

    public TableWrites(TransactionTables tables, Transactions transactions)
    {
        this(tables, transactions, ImmutableList::of);
    }

    public TableWrites(TransactionTables tables, Transactions transactions, NodeManager nodes)
    {
        this(tables, transactions, () -> nodes.getAllNodes().stream().map(Node::getNodeIdentifier).sorted().toList());
    }

    private TableWrites(TransactionTables tables, Transactions transactions, Supplier<List<String>> nodes)
    {
        this.nodes = nodes;
        this.tables = tables;
        this.transactions = transactions;
    }

    /**
     * Sends each partition's rows to one writer, unless that writer cannot keep up.
     */
    public static Optional<ConnectorTableLayout> layout(List<String> partitionColumns)
    {
        return partitionColumns.isEmpty() ? Optional.empty() : Optional.of(new ConnectorTableLayout(partitionColumns.stream().map(name -> name.toLowerCase(ENGLISH)).toList()));
    }

    public WriteHandle beginInsert(ConnectorSession session, SiltTableHandle handle)
    {
        OpenTable table = tables.open(session, handle);
        table.definition().checkWritable(table.store());
        return new WriteHandle(handle.table(), table.definition().protocol(), table.definition().metadata(), Optional.of(handle), ImmutableList.of(), ImmutableSet.of(), nodes.get());
    }

    public void finishInsert(ConnectorSession session, WriteHandle handle, Collection<Slice> fragments)
    {
        finish(session, handle, Operations.of(session, Operation.WRITE).withParameter("mode", "Append"), ImmutableList.of(), fragments);
    }

    public Column rowIdColumn(ConnectorSession session, SiltTableHandle handle)
    {
        tables.markWriteTarget(handle);
        return DeleteWriter.rowIdColumn(tables.open(session, handle).definition());
    }

    public WriteHandle beginMerge(ConnectorSession session, SiltTableHandle handle, Map<Integer, Collection<ColumnHandle>> updateCaseColumns)
    {
        return beginInsert(session, handle.asWriteTarget());
    }

    public void finishMerge(ConnectorSession session, WriteHandle handle, List<ConnectorTableHandle> sources, Collection<Slice> fragments)
    {
        finishMerge(session, handle, fragments);
    }

    public void finishMerge(ConnectorSession session, WriteHandle handle, Collection<Slice> fragments)
    {
        // Never a blind append, even if the optimizer has removed the scan
        finish(session, handle, Operations.of(session, "MERGE"), ImmutableList.of(TupleDomain.none()), fragments);
    }

    /**
     * Present when the scan covers whole files only, so that deleting its rows needs no data.
     */
    public Optional<ConnectorTableHandle> applyDelete(ConnectorSession session, SiltTableHandle handle)
    {
        return Optional.empty();
    }

    public OptionalLong executeDelete(ConnectorSession session, SiltTableHandle handle)
    {
        return OptionalLong.empty();
    }

    private void finish(ConnectorSession session, WriteHandle handle, Operation operation, List<TupleDomain<Column>> otherReads, Collection<Slice> fragments)
    {
        OpenTable table = tables.open(session, handle.source().orElseThrow());
        WriteResult result = new WriteResult(fragments);
        List<Action> actions = result.actions(table.readLog());
        if (!actions.isEmpty()) {
            List<TupleDomain<Column>> reads = ImmutableList.copyOf(Iterables.concat(table.readLog().filters(), otherReads));
            result.commit(table.store(), () -> transactions.commit(table.store(), new Transaction(Optional.of(table.snapshot()), operation, reads, actions)));
        }
    }
}
