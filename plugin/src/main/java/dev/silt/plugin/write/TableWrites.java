package dev.silt.plugin.write;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.silt.merge.sink.DeleteWriter;
import dev.silt.merge.sink.WriteResult;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.commit.Operation;
import dev.silt.metadata.commit.Transaction;
import dev.silt.metadata.commit.Transactions;
import dev.silt.metadata.schema.Column;
import dev.silt.plugin.catalog.CatalogTable;
import dev.silt.plugin.ddl.NewTables;
import dev.silt.plugin.ddl.TableLifecycle;
import dev.silt.plugin.table.OpenTable;
import dev.silt.plugin.table.Operations;
import dev.silt.plugin.table.SiltTableHandle;
import dev.silt.plugin.table.TableStores;
import dev.silt.plugin.table.TransactionTables;
import io.airlift.slice.Slice;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableLayout;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.predicate.TupleDomain;

import java.util.Collection;
import java.util.List;
import java.util.Optional;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Locale.ENGLISH;

/**
 * The coordinator's part of CREATE TABLE AS, INSERT, DELETE, UPDATE and MERGE.
 */
public final class TableWrites
{
    private final TransactionTables tables;
    private final TableStores stores;
    private final TableLifecycle lifecycle;
    private final Transactions transactions;

    public TableWrites(TransactionTables tables, TableStores stores, TableLifecycle lifecycle, Transactions transactions)
    {
        this.tables = tables;
        this.stores = stores;
        this.lifecycle = lifecycle;
        this.transactions = transactions;
    }

    /**
     * Sends each partition's rows to one writer, unless that writer cannot keep up.
     */
    public static Optional<ConnectorTableLayout> layout(List<String> partitionColumns)
    {
        return partitionColumns.isEmpty() ? Optional.empty() : Optional.of(new ConnectorTableLayout(partitionColumns.stream().map(name -> name.toLowerCase(ENGLISH)).toList()));
    }

    public WriteHandle beginCreate(ConnectorSession session, ConnectorTableMetadata metadata, boolean replace)
    {
        if (replace) {
            throw new TrinoException(NOT_SUPPORTED, "This connector does not support replacing tables");
        }
        CatalogTable table = lifecycle.plan(session, metadata);
        return WriteHandle.of(table, NewTables.define(stores.open(session, table), metadata), Optional.empty());
    }

    public void finishCreate(ConnectorSession session, WriteHandle handle, String operation, Collection<Slice> fragments)
    {
        lifecycle.create(session, handle.table(), handle.definition(stores.open(session, handle.table())), Operations.of(session, operation), new WriteResult(fragments));
    }

    public WriteHandle beginInsert(ConnectorSession session, SiltTableHandle handle)
    {
        OpenTable table = tables.open(session, handle);
        table.definition().checkWritable(table.store());
        return WriteHandle.of(handle.table(), table.definition(), Optional.of(handle));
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

    public WriteHandle beginMerge(ConnectorSession session, SiltTableHandle handle)
    {
        return beginInsert(session, handle.asWriteTarget());
    }

    public void finishMerge(ConnectorSession session, WriteHandle handle, Collection<Slice> fragments)
    {
        // Never a blind append, even if the optimizer has removed the scan
        finish(session, handle, Operations.of(session, "MERGE"), ImmutableList.of(TupleDomain.none()), fragments);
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
