package dev.silt.merge.optimize;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Limits the large files that one server's tasks write at once. The engine runs several times as many splits as writers, and each would hold a row group.
 */
public final class WriterSlots
{
    private final int count;
    private final Set<CompletableFuture<Void>> running = new HashSet<>();
    private final SequencedSet<CompletableFuture<Void>> waiting = new LinkedHashSet<>();

    public WriterSlots(int count)
    {
        this.count = count;
    }

    /**
     * Completes when a slot is free. The caller must {@link #release} it, whether it has completed or not.
     */
    CompletableFuture<Void> request()
    {
        CompletableFuture<Void> slot = new CompletableFuture<>();
        synchronized (this) {
            waiting.add(slot);
        }
        grant();
        return slot;
    }

    void release(CompletableFuture<Void> slot)
    {
        synchronized (this) {
            waiting.remove(slot);
            running.remove(slot);
        }
        grant();
    }

    private void grant()
    {
        List<CompletableFuture<Void>> granted = new ArrayList<>();
        synchronized (this) {
            while (running.size() < count && !waiting.isEmpty()) {
                granted.add(waiting.removeFirst());
                running.add(granted.getLast());
            }
        }
        granted.forEach(slot -> slot.complete(null));
    }
}
