package dev.silt.metadata.commit;

import dev.silt.metadata.feature.TableConfiguration;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.metadata.storage.TableStore;
import io.airlift.log.Logger;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

/**
 * Writes checkpoints behind the statements that make them due, one at a time for each table.
 */
public final class CheckpointScheduler
{
    private static final Logger log = Logger.get(CheckpointScheduler.class);
    private static final CompletableFuture<Void> DONE = completedFuture(null);

    private final long defaultInterval;
    private final Map<TableRoot, CompletableFuture<Void>> running = new ConcurrentHashMap<>();
    private final Map<TableRoot, Runnable> waiting = new ConcurrentHashMap<>();
    private final Set<TableRoot> failed = ConcurrentHashMap.newKeySet();

    public CheckpointScheduler(long defaultInterval)
    {
        this.defaultInterval = defaultInterval;
    }

    /**
     * Waits for the checkpoints of one table, as a caller must before deleting it.
     */
    public void await(TableRoot root)
    {
        Optional.ofNullable(running.get(root)).ifPresent(ReadAhead::await);
    }

    public void awaitAll()
    {
        running.keySet().forEach(this::await);
    }

    boolean isDue(TableRoot root, long version, TableConfiguration configuration)
    {
        return failed.contains(root) || (version > 0 && version % configuration.checkpointInterval().orElse(defaultInterval) == 0);
    }

    void schedule(TableStore store, Snapshot snapshot)
    {
        TableRoot root = store.root();
        failed.remove(root);
        // A newer checkpoint takes the place of one that has not started
        waiting.put(root, () -> CheckpointWriter.write(store, snapshot));
        CompletableFuture<Void> last = running.compute(root, (_, previous) -> requireNonNullElse(previous, DONE)
                .whenCompleteAsync((_, _) -> Optional.ofNullable(waiting.remove(root)).ifPresent(Runnable::run), ReadAhead.executor())
                .exceptionally(failure -> {
                    failed.add(root);
                    log.error(failure, "Cannot write a checkpoint of %s; the next commit will try again", store.name());
                    return null;
                }));
        var _ = last.thenRun(() -> running.remove(root, last));
    }
}
