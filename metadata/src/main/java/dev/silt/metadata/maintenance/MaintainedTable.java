package dev.silt.metadata.maintenance;

import com.google.common.collect.ImmutableList;
import dev.silt.metadata.commit.CheckpointScheduler;
import dev.silt.metadata.commit.Operation;
import dev.silt.metadata.commit.Transaction;
import dev.silt.metadata.commit.Transactions;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.snapshot.SnapshotCache;
import dev.silt.metadata.storage.TableStore;
import io.airlift.units.DataSize;
import io.trino.spi.TrinoException;

import java.util.Optional;
import java.util.function.Function;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * What every maintenance operation works with.
 *
 * @param operations starts a history entry of a given name, with whatever leads back to the caller
 */
public record MaintainedTable(TableStore store, SnapshotCache snapshots, Transactions transactions, CheckpointScheduler checkpoints, Function<String, Operation> operations)
{
    private static final int MAX_ATTEMPTS = 10;

    public Snapshot latest()
    {
        return snapshots.latest(store);
    }

    /**
     * A version as storage has it now. Its file list streams, and takes no room from queries.
     */
    Snapshot stored(long version)
    {
        return new SnapshotCache(DataSize.ofBytes(0)).at(store, version);
    }

    /**
     * The latest version, which must be of the same table as an earlier one and still one that we can write.
     */
    Snapshot latestAfter(Snapshot earlier)
    {
        Snapshot latest = latest();
        if (!latest.follows(store, earlier)) {
            throw store.error(TRANSACTION_CONFLICT, "it was replaced while this statement ran");
        }
        latest.definition().checkWritable(store);
        return latest;
    }

    Operation operation(String name)
    {
        return operations.apply(name);
    }

    long commit(Transaction transaction)
    {
        return transactions.commit(store, transaction);
    }

    /**
     * Commits a history entry and nothing else, whatever has changed since a snapshot. Returns its version.
     */
    long note(Snapshot since, Operation operation)
    {
        for (int attempt = 1; ; attempt++) {
            Snapshot latest = latestAfter(since);
            try {
                return commit(new Transaction(Optional.of(latest), operation, ImmutableList.of(), ImmutableList.of()));
            }
            catch (TrinoException e) {
                if (attempt == MAX_ATTEMPTS || !e.getErrorCode().equals(TRANSACTION_CONFLICT.toErrorCode())) {
                    throw e;
                }
            }
        }
    }
}
