package dev.silt.plugin.catalog.unity;

import com.google.common.collect.Comparators;
import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import dev.failsafe.function.CheckedSupplier;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/**
 * Sends a request again when that is safe and may help.
 */
final class Retries
{
    private static final int MAX_ATTEMPTS = 4;
    private static final Duration FIRST_DELAY = Duration.ofMillis(100);
    private static final Duration MAX_DELAY = Duration.ofSeconds(30);

    private Retries() {}

    /**
     * @param repeatable whether the request may take effect twice; any other is repeated only when it was throttled
     */
    static Reply send(boolean repeatable, CheckedSupplier<Reply> request)
            throws IOException
    {
        RetryPolicy<Reply> policy = RetryPolicy.<Reply>builder()
                .handleIf((reply, failure) -> reply == null
                        ? repeatable && failure instanceof IOException
                        : (reply.status() == 429 && !reply.isBacklog()) || (repeatable && reply.isUncertain()))
                .withMaxAttempts(MAX_ATTEMPTS)
                .withDelayFn(context -> Optional.ofNullable(context.getLastResult()).flatMap(Reply::retryAfter)
                        .map(delay -> Comparators.min(delay.abs(), MAX_DELAY))
                        .orElse(FIRST_DELAY.multipliedBy(1L << context.getAttemptCount())))
                .withJitter(0.25)
                .build();
        try {
            return Failsafe.with(policy).get(request);
        }
        catch (FailsafeException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException("interrupted", e);
        }
    }
}
