package dev.silt.plugin.scan;

import com.google.inject.Inject;
import dev.silt.metadata.changes.ChangeFeed;
import dev.silt.metadata.changes.ChangeRange;
import dev.silt.metadata.history.History;
import dev.silt.metadata.schema.TableSchema;
import dev.silt.metadata.snapshot.SnapshotCache;
import dev.silt.plugin.config.SessionProperties;
import dev.silt.plugin.execute.TableProcedures;
import dev.silt.plugin.table.OpenTable;
import dev.silt.plugin.table.OpenTransactions;
import dev.silt.plugin.table.SiltTableHandle;
import dev.silt.plugin.table.TransactionTables;
import dev.silt.plugin.write.EngineConditions;
import dev.silt.split.FileSplitSource;
import dev.silt.split.changes.ChangeSplitSource;
import io.airlift.units.Duration;
import io.trino.filesystem.cache.SplitAffinityProvider;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplitManager;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.Constraint;

import java.util.Set;
import java.util.concurrent.TimeUnit;

public final class SiltSplitManager
        implements ConnectorSplitManager
{
    // The join cannot use a row of the target before it has the whole source, so waiting for the source's keys costs nothing
    private static final Duration WRITE_TARGET_WAIT = new Duration(1, TimeUnit.HOURS);

    private final OpenTransactions transactions;
    private final SessionProperties properties;
    private final SnapshotCache snapshots;
    private final EngineConditions conditions;
    private final TableProcedures procedures;
    private final SplitAffinityProvider affinity;

    @Inject
    public SiltSplitManager(
            OpenTransactions transactions, SessionProperties properties, SnapshotCache snapshots, TableProcedures procedures, EngineConditions conditions, SplitAffinityProvider affinity)
    {
        this.conditions = conditions;
        this.affinity = affinity;
        this.procedures = procedures;
        this.transactions = transactions;
        this.properties = properties;
        this.snapshots = snapshots;
    }

    @Override
    public ConnectorSplitSource getSplits(
            ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorTableHandle connectorHandle, Set<ColumnHandle> dynamicFilterColumns, Constraint constraint)
    {
        SiltTableHandle handle = SiltTableHandle.from(connectorHandle);
        if (handle.procedure().isPresent()) {
            return procedures.splits(session, transactions.get(transaction), handle);
        }
        OpenTable table = transactions.get(transaction).open(session, handle);
        if (handle.changes().isPresent()) {
            return changeSplits(session, transactions.get(transaction), handle, table);
        }
        Duration wait = handle.writeTarget() ? WRITE_TARGET_WAIT : properties.dynamicFilterWait(session);
        FileSplitSource.Options options = new FileSplitSource.Options(properties.maxSplitSize(session), wait, handle.writeTarget());
        ConnectorSplitSource splits = new FileSplitSource(table.store(), table.snapshot(), handle.scan(), table.readLog(), options).filteredBy(conditions.of(session, constraint));
        return AffinitySplitSource.of(splits, affinity, table.store().root());
    }

    private ConnectorSplitSource changeSplits(ConnectorSession session, TransactionTables tables, SiltTableHandle handle, OpenTable table)
    {
        ChangeRange range = handle.changes().orElseThrow();
        TableSchema shown = tables.open(session, tables.atVersion(session, handle, range.end())).snapshot().schema();
        History history = new History(table.store(), table.snapshot());
        ConnectorSplitSource splits = new ChangeSplitSource(() -> ChangeFeed.files(table.store(), snapshots, history, range, shown), properties.maxSplitSize(session));
        return AffinitySplitSource.of(splits, affinity, table.store().root());
    }
}
