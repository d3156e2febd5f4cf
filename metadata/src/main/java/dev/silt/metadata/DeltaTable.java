package dev.silt.metadata;

import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.commit.CheckpointScheduler;
import dev.silt.metadata.commit.Operation;
import dev.silt.metadata.commit.StorageCommitter;
import dev.silt.metadata.commit.Transaction;
import dev.silt.metadata.commit.Transactions;
import dev.silt.metadata.maintenance.MaintainedTable;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.skipping.FileFilter;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.snapshot.SnapshotCache;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.DurableLocalFileSystem;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.metadata.storage.TableStore;
import io.airlift.units.DataSize;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.spi.predicate.TupleDomain;

import java.nio.file.Path;

import static com.google.common.base.Preconditions.checkArgument;

/**
 * A Delta table for plain Java programs. Keep the object to keep its cache; any number of threads may share it.
 */
public final class DeltaTable
        implements AutoCloseable
{
    private static final int CHECKPOINT_INTERVAL = 10;

    private final TableStore store;
    private final SnapshotCache snapshots = new SnapshotCache(DataSize.ofBytes(Runtime.getRuntime().maxMemory() / 4));
    private final CheckpointScheduler checkpoints = new CheckpointScheduler(CHECKPOINT_INTERVAL);
    private final Transactions transactions = new Transactions(snapshots, new StorageCommitter(), checkpoints);

    /**
     * Opens a table on the local disk, by a {@code file:} URL or an absolute path.
     */
    public static DeltaTable open(String url)
    {
        checkArgument(new TableRoot(url).isLocal(), "Pass the file system of the table's store to open %s", url);
        return open(url, new DurableLocalFileSystem(Path.of("/")));
    }

    public static DeltaTable open(String url, TrinoFileSystem fileSystem)
    {
        return new DeltaTable(new TableStore(fileSystem, new TableRoot(url)));
    }

    private DeltaTable(TableStore store)
    {
        this.store = store;
    }

    public TableStore store()
    {
        return store;
    }

    /**
     * Asks storage for newer commits on every call.
     */
    public Snapshot latest()
    {
        return snapshots.latest(store);
    }

    public Snapshot at(long version)
    {
        return snapshots.at(store, version);
    }

    /**
     * The files that may hold a matching row. Close the iterator unless it is read to its end.
     */
    public CloseableIterator<DataFile> files(Snapshot snapshot, TupleDomain<Column> predicate)
    {
        return snapshot.dataFiles(store, new FileFilter(predicate));
    }

    /**
     * Returns the new version, which follows any that other writers made meanwhile.
     */
    public long commit(Transaction transaction)
    {
        return transactions.commit(store, transaction);
    }

    /**
     * What the operations of {@code dev.silt.metadata.maintenance} take.
     */
    public MaintainedTable maintained()
    {
        return new MaintainedTable(store, snapshots, transactions, checkpoints, Operation::new);
    }

    /**
     * Waits for the checkpoints that commits have started.
     */
    @Override
    public void close()
    {
        checkpoints.awaitAll();
    }
}
