package dev.silt.plugin.write;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.inject.Inject;
import dev.silt.merge.rules.RowRules;
import dev.silt.merge.sink.DeleteWriter;
import dev.silt.merge.sink.WriteMetrics;
import dev.silt.merge.sink.WriteResult;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.DomainMetadata;
import dev.silt.metadata.commit.Operation;
import dev.silt.metadata.commit.Transactions;
import dev.silt.metadata.feature.IdentityColumn;
import dev.silt.metadata.feature.IndexedColumns;
import dev.silt.metadata.feature.RowTracking;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.snapshot.SnapshotCache;
import dev.silt.metadata.storage.TableStore;
import dev.silt.plugin.table.OpenTable;
import dev.silt.plugin.table.Operations;
import dev.silt.plugin.table.SiltTableHandle;
import dev.silt.plugin.table.TransactionTables;
import dev.silt.plugin.table.WriteHandle;
import dev.silt.split.ScanRead;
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
import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;
import static java.util.Locale.ENGLISH;

/**
 * The coordinator's part of INSERT, DELETE, UPDATE and MERGE.
 */
public final class TableWrites
{
    private final TransactionTables tables;
    private final Parts parts;

    /**
     * What all transactions share.
     */
    public record Parts(Transactions transactions, Resolutions resolutions, SnapshotCache snapshots, IdentityTurns identityTurns, NodeManager nodes)
    {
        @Inject
        public Parts {}
    }

    public TableWrites(TransactionTables tables, Parts parts)
    {
        this.tables = tables;
        this.parts = parts;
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
        return begin(session, tables.open(session, handle), handle, ImmutableMap.of(), true);
    }

    public void finishInsert(ConnectorSession session, WriteHandle handle, Collection<Slice> fragments)
    {
        OpenTable table = tables.open(session, handle.source().orElseThrow());
        WriteResult result = new WriteResult(fragments);
        Operation operation = Operations.of(session, Operation.WRITE).withParameter("mode", "Append");
        new RowCommit(session, table, parts).commit(operation, table.readLog().reads(), result.actions(table.readLog()), result, Optional.of(handle));
    }

    public Column rowIdColumn(ConnectorSession session, SiltTableHandle handle)
    {
        tables.markWriteTarget(handle);
        return DeleteWriter.rowIdColumn(tables.open(session, handle).definition());
    }

    public WriteHandle beginMerge(ConnectorSession session, SiltTableHandle handle, Map<Integer, Collection<ColumnHandle>> updateCaseColumns)
    {
        OpenTable table = tables.open(session, handle);
        // The engine does not say whether a statement deletes; sinks refuse that at the first such row
        if (!updateCaseColumns.isEmpty()) {
            table.definition().checkRowsRemovable(table.store());
        }
        return begin(session, table, handle.asWriteTarget(), ImmutableMap.copyOf(
                Maps.transformValues(updateCaseColumns, columns -> columns.stream().map(column -> ((Column) column).name()).collect(toImmutableSet()))), !updateCaseColumns.isEmpty());
    }

    public void finishMerge(ConnectorSession session, WriteHandle handle, List<ConnectorTableHandle> sources, Collection<Slice> fragments)
    {
        OpenTable table = tables.open(session, handle.source().orElseThrow());
        WriteResult result = new WriteResult(fragments);
        List<Action> actions = result.actions(table.readLog());
        String name = operationName(handle, sources, result);
        Operation operation = Operations.of(session, name)
                .withMetrics(WriteMetrics.of(name, result.rows(), actions))
                .keepingRowIds(RowTracking.preservedBy(table.definition()).isPresent());
        // Never a blind append, even if the optimizer has removed the scan
        List<ScanRead> reads = table.readLog().reads();
        new RowCommit(session, table, parts).commit(operation, reads.isEmpty() ? ImmutableList.of(new ScanRead(TupleDomain.none())) : reads, actions, result, Optional.of(handle));
    }

    /**
     * Present when the scan covers whole files only, so that deleting its rows needs no data.
     */
    public Optional<ConnectorTableHandle> applyDelete(ConnectorSession session, SiltTableHandle handle)
    {
        return handle.scan().coversWholeFiles() ? Optional.of(handle) : Optional.empty();
    }

    public OptionalLong executeDelete(ConnectorSession session, SiltTableHandle handle)
    {
        return new FileDeletes(new RowCommit(session, tables.open(session, handle), parts)).delete(Operations.of(session, Operation.DELETE), handle.scan());
    }

    /**
     * Refuses what a sink would refuse later, so that no file is written first.
     *
     * @param addsRows false for what may be a DELETE
     */
    private WriteHandle begin(ConnectorSession session, OpenTable table, SiltTableHandle source, Map<Integer, Set<String>> updateCases, boolean addsRows)
    {
        TableStore store = table.store();
        TableDefinition definition = table.definition();
        definition.checkWritable(store);
        if (addsRows) {
            var _ = new RowRules(store, definition);
        }
        return store.checked(() -> {
            List<DomainMetadata> domains = table.layoutDomains();
            var _ = IndexedColumns.of(definition, domains);
            var _ = definition.configuration().targetFileSize();
            List<IdentityColumn> identities = IdentityColumn.of(definition);
            List<String> servers = identities.isEmpty() ? ImmutableList.of() : parts.nodes().getAllNodes().stream().map(Node::getNodeIdentifier).sorted().toList();
            boolean repeat = new RowCommit(session, table, parts).isRepeat();
            Snapshot marks = identities.isEmpty() ? table.snapshot() : awaitIdentityMarks(table, !source.writeTarget());
            WriteHandle handle = new WriteHandle(source.table(), definition.protocol(), marks.definition().metadata(), marks.version(), Optional.of(source), domains, updateCases, servers, repeat);
            for (IdentityColumn column : identities) {
                if (!column.allowsExplicitValues() && handle.updatedColumns().contains(column.name())) {
                    throw store.error(CONSTRAINT_VIOLATION, "column %s is GENERATED ALWAYS AS IDENTITY, so it cannot be updated".formatted(column.name()));
                }
            }
            return handle;
        });
    }

    /**
     * The version whose identity marks the statement starts from, once the statements before it have ended.
     */
    private Snapshot awaitIdentityMarks(OpenTable table, boolean insert)
    {
        parts.identityTurns().await(table.store().root(), insert, tables::onEnd);
        Snapshot latest = parts.snapshots().latest(table.store());
        return IdentityColumn.differOnlyInMarks(table.definition().metadata(), latest.definition().metadata()) ? latest : table.snapshot();
    }

    /**
     * The engine runs UPDATE as a MERGE with one clause, so one that only updated, and read no other table, is taken for that.
     */
    private static String operationName(WriteHandle handle, List<ConnectorTableHandle> sources, WriteResult result)
    {
        if (result.isFromDelete()) {
            return Operation.DELETE;
        }
        boolean onlyUpdates = handle.updateCases().keySet().equals(ImmutableSet.of(0)) && result.rows().inserted() == 0 && result.rows().deleted() == 0;
        return onlyUpdates && sources.size() <= 1 ? Operation.UPDATE : Operation.MERGE;
    }
}
