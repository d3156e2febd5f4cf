package dev.silt.metadata.commit;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.metadata.storage.TableStore;
import io.airlift.log.Logger;
import org.weakref.jmx.Managed;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

/**
 * Does the upkeep of logs behind the statements that make it due: checksums, checkpoints and clean-up, in order for each table.
 */
public final class CheckpointScheduler
{
    private static final Logger log = Logger.get(CheckpointScheduler.class);
    private static final CompletableFuture<Void> DONE = completedFuture(null);
    // Checksums are optional, so commits that outrun their upkeep go without
    private static final int MAX_WAITING_CHECKSUMS = 100;

    private final long defaultInterval;
    private final Map<TableRoot, CompletableFuture<Void>> running = new ConcurrentHashMap<>();
    private final Map<TableRoot, Runnable> waiting = new ConcurrentHashMap<>();
    private final Multiset<TableRoot> waitingChecksums = ConcurrentHashMultiset.create();
    private final Set<TableRoot> failed = ConcurrentHashMap.newKeySet();
    private final LogCleanup cleanup = new LogCleanup();
    private final AtomicLong completedCheckpoints = new AtomicLong();
    private final AtomicLong failedCheckpoints = new AtomicLong();
    private final AtomicLong failedChecksums = new AtomicLong();
    private final AtomicLong failedCleanups = new AtomicLong();
    private volatile String lastFailure = "";

    public CheckpointScheduler(long defaultInterval)
    {
        this.defaultInterval = defaultInterval;
    }

    /**
     * Waits for the upkeep of one table, as a caller must before deleting it.
     */
    public void await(TableRoot root)
    {
        Optional.ofNullable(running.get(root)).ifPresent(ReadAhead::await);
    }

    /**
     * Writes a checkpoint and cleans up the log after the table's other upkeep. Unlike that, it waits and may fail.
     */
    public void checkpointNow(TableStore store, Snapshot snapshot)
    {
        FutureTask<Void> task = new FutureTask<>(() -> {
            CheckpointWriter.write(store, snapshot);
            completedCheckpoints.incrementAndGet();
            failed.remove(store.root());
            cleanup.run(store, snapshot);
        }, null);
        enqueue(store.root(), task);
        ReadAhead.await(task);
    }

    public void awaitAll()
    {
        running.keySet().forEach(this::await);
    }

    @Managed
    public long getCompletedCheckpoints()
    {
        return completedCheckpoints.get();
    }

    @Managed
    public long getFailedCheckpoints()
    {
        return failedCheckpoints.get();
    }

    @Managed
    public long getFailedChecksums()
    {
        return failedChecksums.get();
    }

    @Managed
    public long getFailedCleanups()
    {
        return failedCleanups.get();
    }

    @Managed(description = "Tables whose last checkpoint failed, and whose next commit will try again")
    public long getTablesAwaitingRetry()
    {
        return failed.size();
    }

    @Managed
    public String getLastFailure()
    {
        return lastFailure;
    }

    /**
     * @param latest gives this commit's snapshot or a later one
     */
    void afterCommit(TableStore store, ChecksumWriter checksum, Supplier<Snapshot> latest)
    {
        TableRoot root = store.root();
        if (waitingChecksums.count(root) < MAX_WAITING_CHECKSUMS) {
            waitingChecksums.add(root);
            enqueue(root, () -> {
                waitingChecksums.remove(root);
                attempt(store, "write a checksum", failedChecksums, () -> checksum.write(store));
            });
        }
        boolean scheduled = attempt(store, "start a checkpoint", failedCheckpoints, () -> {
            long interval = checksum.definition().configuration().checkpointInterval().orElse(defaultInterval);
            if (failed.remove(root) || (checksum.version() > 0 && checksum.version() % interval == 0)) {
                Snapshot snapshot = latest.get();
                // A newer checkpoint takes the place of one that has not started
                if (waiting.put(root, () -> checkpoint(store, snapshot)) == null) {
                    enqueue(root, () -> waiting.remove(root).run());
                }
            }
        });
        if (!scheduled) {
            failed.add(root);
        }
    }

    private void checkpoint(TableStore store, Snapshot snapshot)
    {
        if (attempt(store, "write a checkpoint", failedCheckpoints, () -> CheckpointWriter.write(store, snapshot))) {
            completedCheckpoints.incrementAndGet();
            attempt(store, "clean up the log", failedCleanups, () -> cleanup.run(store, snapshot));
        }
        else {
            failed.add(store.root());
        }
    }

    /**
     * Never throws: the commit stands, and a caller that saw a failure would delete its files.
     */
    private boolean attempt(TableStore store, String what, AtomicLong failures, Runnable task)
    {
        try {
            task.run();
            return true;
        }
        catch (RuntimeException | OutOfMemoryError e) {
            failures.incrementAndGet();
            lastFailure = "Cannot %s of %s: %s".formatted(what, store.name(), e.getMessage());
            log.error(e, "Cannot %s of %s; a later commit will try again", what, store.name());
            return false;
        }
    }

    /**
     * Runs a task after the table's other upkeep, so that {@link #await} covers it. Its failure is only logged.
     */
    public void enqueue(TableRoot root, Runnable task)
    {
        CompletableFuture<Void> last = running.compute(root, (_, previous) -> requireNonNullElse(previous, DONE)
                .thenRunAsync(task, ReadAhead.executor())
                .exceptionally(failure -> {
                    log.error(failure, "Upkeep of the log in %s failed", root);
                    return null;
                }));
        var _ = last.thenRun(() -> running.remove(root, last));
    }
}
