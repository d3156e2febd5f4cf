package dev.silt.metadata.commit;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.Sets;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.DomainMetadata;
import dev.silt.metadata.action.RemoveFile;
import dev.silt.metadata.feature.IcebergCompatibility;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.feature.TableFeature;
import dev.silt.metadata.log.LogListing;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.snapshot.SnapshotCache;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.TrinoException;

import java.util.EnumSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * The one way to commit: check against newer versions, write the next one, and try again if the race is lost.
 */
public final class Transactions
{
    private static final int MAX_ATTEMPTS = 100;

    private final SnapshotCache snapshots;
    private final Committer committer;
    private final CheckpointScheduler checkpoints;
    private final Set<ConflictRule> rules;
    private final CommitClock clock = new CommitClock();
    private final Compactions compactions = new Compactions();
    private final CommitStatistics statistics = new CommitStatistics();
    // Writers in one process queue rather than race
    private final LoadingCache<TableRoot, Lock> queues = CacheBuilder.newBuilder().weakValues().build(CacheLoader.from(() -> new ReentrantLock(true)));

    public Transactions(SnapshotCache snapshots, Committer committer, CheckpointScheduler checkpoints)
    {
        this(snapshots, committer, checkpoints, EnumSet.allOf(ConflictRule.class));
    }

    /**
     * Commits under some rules.
     *
     * @param rules all of them, except in tests that show what each prevents
     */
    public Transactions(SnapshotCache snapshots, Committer committer, CheckpointScheduler checkpoints, Set<ConflictRule> rules)
    {
        this.rules = Sets.immutableEnumSet(rules);
        this.snapshots = snapshots;
        this.committer = committer;
        this.checkpoints = checkpoints;
    }

    /**
     * A new version, and its transaction after any rebase.
     */
    public record Committed(long version, Transaction transaction) {}

    public CommitStatistics statistics()
    {
        return statistics;
    }

    /**
     * Returns the new version. After any exception but {@link CommitStateUnknownException}, the table is as it was.
     */
    public long commit(TableStore store, Transaction transaction)
    {
        return commitAndTell(store, transaction).version();
    }

    public Committed commitAndTell(TableStore store, Transaction transaction)
    {
        Optional<ConflictChecker> conflicts = transaction.snapshot().map(_ -> new ConflictChecker(store, transaction, compactions, rules));
        Committed result;
        try {
            result = inTurn(store.root(), () -> commit(store, transaction, conflicts));
        }
        catch (CommitStateUnknownException e) {
            throw e;
        }
        catch (TrinoException e) {
            if (e.getErrorCode().equals(TRANSACTION_CONFLICT.toErrorCode())) {
                statistics.conflicts().increment();
            }
            conflicts.ifPresent(checker -> checker.cleanUp(false));
            throw e;
        }
        statistics.commits().increment();
        if (!result.transaction().equals(transaction)) {
            statistics.rebases().increment();
        }
        conflicts.ifPresent(checker -> checker.cleanUp(true));
        return result;
    }

    /**
     * Runs something between this process's commits to a table, as dropping it must: a commit would make its log anew.
     */
    public void betweenCommits(TableRoot root, Runnable action)
    {
        var _ = inTurn(root, () -> {
            action.run();
            return root;
        });
    }

    private <T> T inTurn(TableRoot root, Supplier<T> action)
    {
        Lock queue = queues.getUnchecked(root);
        try {
            queue.lockInterruptibly();
        }
        catch (InterruptedException e) {
            throw ReadAhead.interrupted(e);
        }
        try {
            return action.get();
        }
        finally {
            queue.unlock();
        }
    }

    private Committed commit(TableStore store, Transaction transaction, Optional<ConflictChecker> conflicts)
    {
        return store.checked(() -> conflicts.map(checker -> change(store, checker)).orElseGet(() -> create(store, transaction)));
    }

    private Committed create(TableStore store, Transaction transaction)
    {
        // Version 0 is free in a log that has been cleaned up, too
        if (LogListing.covering(store, OptionalLong.empty()).latestVersion() >= 0 || !attempt(store, transaction, Optional.empty())) {
            throw store.error(TRANSACTION_CONFLICT, "there is already a table at " + store.root());
        }
        return new Committed(0, transaction);
    }

    private Committed change(TableStore store, ConflictChecker conflicts)
    {
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            Backoff.pause(attempt);
            // Never write blind: the next version is also free in a table that was dropped, replaced or cleaned up
            Snapshot latest = snapshots.latest(store);
            Transaction rebased = conflicts.rebase(latest);
            if (attempt(store, rebased, Optional.of(latest))) {
                return new Committed(latest.version() + 1, rebased);
            }
            statistics.retries().increment();
        }
        throw store.error(TRANSACTION_CONFLICT, "other writers won the race to commit %s times; nothing was written, so run the statement again".formatted(MAX_ATTEMPTS));
    }

    private boolean attempt(TableStore store, Transaction transaction, Optional<Snapshot> latest)
    {
        TableDefinition definition = transaction.definitionAfter(store, latest);
        latest.ifPresent(snapshot -> snapshot.definition().checkWritable(store));
        definition.checkWritable(store);
        if (transaction.actions(RemoveFile.class).stream().anyMatch(RemoveFile::dataChange)) {
            latest.orElseThrow().definition().checkRowsRemovable(store);
        }

        IcebergCompatibility.checkCommit(store, latest.map(Snapshot::definition), definition, transaction.actions(AddFile.class));
        if (!transaction.actions(DomainMetadata.class).isEmpty() && !TableFeature.DOMAIN_METADATA.isSupportedBy(definition.protocol())) {
            throw store.error(NOT_SUPPORTED, "metadata domains need the table feature " + TableFeature.DOMAIN_METADATA.featureName());
        }
        CommitContent content = CommitContent.of(store, transaction, latest, definition, clock.next(store, latest, definition));
        ChecksumWriter checksum = ChecksumWriter.of(content, latest);
        // The client of a cancelled statement has been told that it failed
        if (Thread.currentThread().isInterrupted()) {
            throw ReadAhead.interrupted(new InterruptedException());
        }
        if (transaction.resolution() instanceof Resolution.Compaction compaction) {
            compactions.remember(content, compaction.moves());
        }
        return switch (committer.commit(store, content.version(), content.toBytes())) {
            case Committer.Outcome.Lost _ -> {
                compactions.forget(content);
                yield false;
            }
            case Committer.Outcome.Unknown unknown -> throw new CommitStateUnknownException(store, content.version(), unknown.lastFailure());
            case Committer.Outcome.Committed _ -> {
                clock.remember(store, content);
                checkpoints.afterCommit(store, checksum, () -> snapshots.latest(store));
                yield true;
            }
        };
    }
}
