package dev.silt.plugin.procedure;

import com.google.inject.Inject;
import dev.silt.metadata.commit.CheckpointScheduler;
import dev.silt.metadata.commit.Transactions;
import dev.silt.metadata.maintenance.MaintainedTable;
import dev.silt.metadata.snapshot.SnapshotCache;
import dev.silt.metadata.storage.TableStore;
import dev.silt.plugin.table.Operations;
import io.trino.spi.connector.ConnectorSession;

/**
 * Gives maintenance the connector's cache and commit queue.
 */
record MaintainedTables(SnapshotCache snapshots, Transactions transactions, CheckpointScheduler checkpoints)
{
    @Inject
    MaintainedTables {}

    MaintainedTable of(ConnectorSession session, TableStore store)
    {
        return new MaintainedTable(store, snapshots, transactions, checkpoints, name -> Operations.of(session, name));
    }
}
