package dev.silt.plugin.write;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import dev.silt.merge.rules.RowRules;
import dev.silt.merge.sink.DeleteWriter;
import dev.silt.merge.sink.WriteMetrics;
import dev.silt.merge.sink.WriteResult;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.DomainMetadata;
import dev.silt.metadata.commit.Operation;
import dev.silt.metadata.commit.Transactions;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.feature.IdentityColumn;
import dev.silt.metadata.feature.IndexedColumns;
import dev.silt.metadata.feature.RowTracking;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.feature.TableFeature;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.storage.TableStore;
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
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_TABLE;
import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;
import static java.util.Locale.ENGLISH;

/**
 * The coordinator's part of INSERT, DELETE, UPDATE and MERGE.
 */
public final class TableWrites
{
    private final TransactionTables tables;
    private final Transactions transactions;
    private final NodeManager nodes;

    public TableWrites(TransactionTables tables, Transactions transactions, NodeManager nodes)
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
        return begin(session, tables.open(session, handle), handle, ImmutableMap.of(), true);
    }

    public void finishInsert(ConnectorSession session, WriteHandle handle, Collection<Slice> fragments)
    {
        OpenTable table = tables.open(session, handle.source().orElseThrow());
        WriteResult result = new WriteResult(fragments);
        Operation operation = Operations.of(session, Operation.WRITE).withParameter("mode", "Append");
        new RowCommit(session, table, transactions).commit(operation, table.readLog().filters(), result.actions(table.readLog()), result);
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
        List<TupleDomain<Column>> reads = ImmutableList.<TupleDomain<Column>>builder().addAll(table.readLog().filters()).add(TupleDomain.none()).build();
        new RowCommit(session, table, transactions).commit(operation, reads, actions, result);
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
        return new FileDeletes(new RowCommit(session, tables.open(session, handle), transactions)).delete(Operations.of(session, Operation.DELETE), handle.scan());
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
        try {
            List<DomainMetadata> domains = TableFeature.CLUSTERING.isSupportedBy(definition.protocol())
                    ? Stream.ofNullable(table.snapshot().state(store).domains().get(IndexedColumns.CLUSTERING_DOMAIN)).toList()
                    : ImmutableList.of();
            var _ = IndexedColumns.of(definition, domains);
            var _ = definition.configuration().targetFileSize();
            List<IdentityColumn> identities = IdentityColumn.of(definition);
            List<String> servers = identities.isEmpty() ? ImmutableList.of() : nodes.getAllNodes().stream().map(Node::getNodeIdentifier).sorted().toList();
            boolean repeat = new RowCommit(session, table, transactions).isRepeat();
            WriteHandle handle = new WriteHandle(source.table(), definition.protocol(), definition.metadata(), Optional.of(source), domains, updateCases, servers, repeat);
            for (IdentityColumn column : identities) {
                if (!column.allowsExplicitValues() && handle.updatedColumns().contains(column.name())) {
                    throw store.error(CONSTRAINT_VIOLATION, "column %s is GENERATED ALWAYS AS IDENTITY, so it cannot be updated".formatted(column.name()));
                }
            }
            return handle;
        }
        catch (MalformedException e) {
            throw store.error(DELTA_LAKE_INVALID_TABLE, e.getMessage(), e);
        }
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
