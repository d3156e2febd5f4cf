package dev.silt.merge.optimize;

import dev.silt.metadata.storage.ReadAhead;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.concurrent.CompletableFuture;

/**
 * Limits the large files that one server's tasks write at once. The engine runs several times as many splits as writers, and each would hold a row group.
 */
public final class WriterSlots
{
    private final int count;
    // In the order of their requests; the first ones are granted
    private final SequencedSet<Slot> slots = new LinkedHashSet<>();

    public WriterSlots(int count)
    {
        this.count = count;
    }

    /**
     * It must be released, whether it was granted or not.
     */
    Slot request()
    {
        Slot slot = new Slot();
        update(() -> slots.add(slot));
        return slot;
    }

    private void update(Runnable change)
    {
        List<Slot> granted;
        synchronized (this) {
            change.run();
            granted = slots.stream().limit(count).toList();
        }
        granted.forEach(slot -> slot.granted.complete(null));
    }

    final class Slot
    {
        private final CompletableFuture<Void> granted = new CompletableFuture<>();

        boolean isGranted()
        {
            return granted.isDone();
        }

        CompletableFuture<Void> whenGranted()
        {
            return ReadAhead.detached(granted);
        }

        void release()
        {
            update(() -> slots.remove(this));
        }
    }
}
