package dev.silt.plugin.write;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableRoot;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * Statements that may generate identity values for one table take turns in this server, since each must start from the mark
 * that the one before it left.
 */
public final class IdentityTurns
{
    private static final Duration WAIT_AMONG_INSERTS = Duration.ofMinutes(2);
    // The engine does not tell a MERGE from a DELETE or an UPDATE, which generate nothing
    private static final Duration WAIT_AMONG_ALL = Duration.ofSeconds(15);

    private final LoadingCache<Queue, Semaphore> turns = CacheBuilder.newBuilder().weakValues().build(CacheLoader.from(() -> new Semaphore(1, true)));

    private record Queue(TableRoot root, Duration maxWait) {}

    /**
     * After a long wait the statement goes ahead without a turn, and may then lose a conflict.
     *
     * @param onEnd takes what must run when the statement ends
     */
    void await(TableRoot root, boolean insert, Consumer<Runnable> onEnd)
    {
        if (insert) {
            await(new Queue(root, WAIT_AMONG_INSERTS), onEnd);
        }
        await(new Queue(root, WAIT_AMONG_ALL), onEnd);
    }

    private void await(Queue queue, Consumer<Runnable> onEnd)
    {
        Semaphore turn = turns.getUnchecked(queue);
        try {
            if (turn.tryAcquire(queue.maxWait().toMillis(), MILLISECONDS)) {
                onEnd.accept(turn::release);
            }
        }
        catch (InterruptedException e) {
            throw ReadAhead.interrupted(e);
        }
    }
}
