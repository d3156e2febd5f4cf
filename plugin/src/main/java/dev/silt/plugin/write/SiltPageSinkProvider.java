package dev.silt.plugin.write;

import com.google.inject.Inject;
import dev.silt.merge.file.WriteContext;
import dev.silt.merge.sink.MergeSink;
import dev.silt.metadata.storage.TableStore;
import dev.silt.plugin.config.SessionProperties;
import dev.silt.plugin.table.TableStores;
import dev.silt.plugin.table.WriteHandle;
import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.connector.ConnectorMergeSink;
import io.trino.spi.connector.ConnectorMergeTableHandle;
import io.trino.spi.connector.ConnectorOutputTableHandle;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.ConnectorPageSinkId;
import io.trino.spi.connector.ConnectorPageSinkProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTransactionHandle;

import java.util.Optional;

public final class SiltPageSinkProvider
        implements ConnectorPageSinkProvider
{
    private final TableStores stores;
    private final SessionProperties properties;

    @Inject
    public SiltPageSinkProvider(TableStores stores, SessionProperties properties)
    {
        this.stores = stores;
        this.properties = properties;
    }

    @Override
    public ConnectorPageSink createPageSink(
            ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorOutputTableHandle handle, Optional<ConnectorTableCredentials> credentials, ConnectorPageSinkId id)
    {
        return sink(session, ((WriteHandle.Create) handle).write());
    }

    @Override
    public ConnectorPageSink createPageSink(
            ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorInsertTableHandle handle, Optional<ConnectorTableCredentials> credentials, ConnectorPageSinkId id)
    {
        return sink(session, ((WriteHandle.Insert) handle).write());
    }

    @Override
    public ConnectorMergeSink createMergeSink(
            ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorMergeTableHandle handle, Optional<ConnectorTableCredentials> credentials, ConnectorPageSinkId id)
    {
        return sink(session, ((WriteHandle.Merge) handle).write());
    }

    private MergeSink sink(ConnectorSession session, WriteHandle handle)
    {
        TableStore store = stores.open(session, handle.table());
        return new MergeSink(new WriteContext(store, handle.definition(store), properties.writeOptions(session)));
    }
}
