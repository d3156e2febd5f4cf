package dev.silt.plugin.write;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableRoot;

import java.time.Duration;
import java.util.concurrent.Semaphore;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * Statements that may generate identity values for one table take turns in this server, since each must start from the mark
 * that the one before it left.
 */
public final class IdentityTurns
{
    private static final Duration MAX_WAIT = Duration.ofMinutes(2);

    private final LoadingCache<TableRoot, Semaphore> turns = CacheBuilder.newBuilder().weakValues().build(CacheLoader.from(() -> new Semaphore(1, true)));

    /**
     * Returns what ends the turn. After a long wait the statement goes ahead without one, and may then lose a conflict.
     */
    Runnable await(TableRoot root)
    {
        Semaphore turn = turns.getUnchecked(root);
        try {
            return turn.tryAcquire(MAX_WAIT.toMillis(), MILLISECONDS) ? turn::release : () -> {};
        }
        catch (InterruptedException e) {
            throw ReadAhead.interrupted(e);
        }
    }
}
