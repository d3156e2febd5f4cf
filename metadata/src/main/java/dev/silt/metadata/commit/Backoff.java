package dev.silt.metadata.commit;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

final class Backoff
{
    private static final long FIRST_MILLIS = 5;
    private static final int MAX_DOUBLINGS = 6;

    private Backoff() {}

    /**
     * Waits a random, growing time before every attempt but the first. An interrupt ends the wait and stays set.
     */
    static void pause(int attempt)
    {
        if (attempt > 0) {
            long millis = FIRST_MILLIS << Math.min(attempt - 1, MAX_DOUBLINGS);
            LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(MILLISECONDS.toNanos(millis)));
        }
    }
}
