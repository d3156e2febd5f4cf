package dev.silt.plugin.scan;

import com.google.inject.Inject;
import dev.silt.plugin.config.SessionProperties;
import dev.silt.plugin.table.OpenTable;
import dev.silt.plugin.table.OpenTransactions;
import dev.silt.plugin.table.SiltTableHandle;
import dev.silt.split.FileSplitSource;
import io.airlift.units.Duration;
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

    @Inject
    public SiltSplitManager(OpenTransactions transactions, SessionProperties properties)
    {
        this.transactions = transactions;
        this.properties = properties;
    }

    @Override
    public ConnectorSplitSource getSplits(
            ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorTableHandle connectorHandle, Set<ColumnHandle> dynamicFilterColumns, Constraint constraint)
    {
        SiltTableHandle handle = SiltTableHandle.from(connectorHandle);
        OpenTable table = transactions.get(transaction).open(session, handle);
        Duration wait = handle.writeTarget() ? WRITE_TARGET_WAIT : properties.dynamicFilterWait(session);
        return new FileSplitSource(table.store(), table.snapshot(), handle.scan(), table.readLog(), new FileSplitSource.Options(properties.maxSplitSize(session), wait, handle.writeTarget()));
    }
}
