package dev.silt.merge.optimize;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Limits the large files that one server's tasks write at once. The engine runs several times as many splits as writers, and each would hold a row group.
 */
public final class WriterSlots
{
    private final int count;
    // In the order of their requests; the first ones have the slots
    private final List<CompletableFuture<Void>> requests = new ArrayList<>();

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
            requests.add(slot);
        }
        grant();
        return slot;
    }

    void release(CompletableFuture<Void> slot)
    {
        synchronized (this) {
            requests.removeIf(request -> request == slot);
        }
        grant();
    }

    private void grant()
    {
        List<CompletableFuture<Void>> granted;
        synchronized (this) {
            granted = requests.stream().limit(count).toList();
        }
        granted.forEach(slot -> slot.complete(null));
    }
}
