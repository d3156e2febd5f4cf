package dev.silt.plugin.write;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.inject.Inject;
import dev.silt.merge.file.WriteContext;
import dev.silt.merge.sink.DiscardingSink;
import dev.silt.merge.sink.IdentityLane;
import dev.silt.merge.sink.MergeSink;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.storage.TableStore;
import dev.silt.plugin.config.SessionProperties;
import dev.silt.plugin.execute.ProcedureHandle;
import dev.silt.plugin.execute.TableProcedures;
import dev.silt.plugin.table.TableStores;
import dev.silt.plugin.table.WriteHandle;
import io.trino.spi.Node;
import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.connector.ConnectorMergeSink;
import io.trino.spi.connector.ConnectorMergeTableHandle;
import io.trino.spi.connector.ConnectorOutputTableHandle;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.ConnectorPageSinkId;
import io.trino.spi.connector.ConnectorPageSinkProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;

import java.time.Duration;
import java.util.Optional;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_BAD_WRITE;

public final class SiltPageSinkProvider
        implements ConnectorPageSinkProvider
{
    private static final int MAX_LANES = 10_000;

    private final TableStores stores;
    private final SessionProperties properties;
    private final TableProcedures procedures;

    private final String node;
    // By query. Its sinks on this server need not overlap in time, and the coordinator notices a lane that was dropped too early.
    private final Cache<String, IdentityLane> lanes = CacheBuilder.newBuilder().maximumSize(MAX_LANES).expireAfterAccess(Duration.ofDays(1)).build();

    @Inject
    public SiltPageSinkProvider(TableStores stores, SessionProperties properties, TableProcedures procedures, Node node)
    {
        this.procedures = procedures;
        this.node = node.getNodeIdentifier();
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
    public ConnectorPageSink createPageSink(
            ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorTableExecuteHandle handle, Optional<ConnectorTableCredentials> credentials, ConnectorPageSinkId id)
    {
        ProcedureHandle procedure = (ProcedureHandle) handle;
        return procedures.sink(session, stores.open(session, procedure.table().table()), procedure);
    }

    @Override
    public ConnectorMergeSink createMergeSink(
            ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorMergeTableHandle handle, Optional<ConnectorTableCredentials> credentials, ConnectorPageSinkId id)
    {
        WriteHandle write = ((WriteHandle.Merge) handle).write();
        if (write.repeat()) {
            return new DiscardingSink();
        }
        WriteContext context = context(session, write);
        return MergeSink.forMerge(context, () -> lane(session, write, context.store()), write.updatedColumns());
    }

    private ConnectorPageSink sink(ConnectorSession session, WriteHandle handle)
    {
        if (handle.repeat()) {
            return new DiscardingSink();
        }
        WriteContext context = context(session, handle);
        return MergeSink.forInsert(context, () -> lane(session, handle, context.store()));
    }

    private IdentityLane lane(ConnectorSession session, WriteHandle handle, TableStore store)
    {
        int index = handle.nodes().indexOf(node);
        if (index < 0) {
            throw store.error(DELTA_LAKE_BAD_WRITE, "server %s joined after the statement began, and has no identity values to give; run the statement again".formatted(node));
        }
        return lanes.asMap().computeIfAbsent(session.getQueryId(), _ -> new IdentityLane(index, handle.nodes().size()));
    }

    private WriteContext context(ConnectorSession session, WriteHandle handle)
    {
        TableStore store = stores.open(session, handle.table());
        TableDefinition definition = handle.definition(store);
        return store.checked(() -> new WriteContext(store, definition, handle.domains(), properties.writeOptions(session, definition)));
    }
}
