package dev.silt.plugin.catalog.unity;

import com.google.common.collect.Comparators;
import dev.silt.metadata.error.DeltaErrorCode;
import io.airlift.log.Logger;
import io.trino.spi.TrinoException;
import jakarta.annotation.Nullable;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Holds a credential, and fetches the next well before it expires. Callers share one fetch.
 */
final class Renewing<T>
{
    private static final Logger log = Logger.get(Renewing.class);
    private static final Duration MARGIN = Duration.ofMinutes(15);
    private static final Duration MIN_USE = Duration.ofSeconds(1);
    // Also what has no expiry is asked for again, so that a revoked right or a changed key takes effect
    private static final Duration MAX_USE = Duration.ofHours(1);

    private final InstantSource clock;
    @Nullable
    private Lease<T> lease;
    private Instant due = Instant.MIN;

    record Lease<T>(T value, Optional<Instant> expiry)
    {
        @Override
        public String toString()
        {
            return "expires " + expiry;
        }
    }

    Renewing(InstantSource clock)
    {
        this.clock = clock;
    }

    synchronized T get(Supplier<Lease<T>> fetch)
    {
        if (lease == null || !clock.instant().isBefore(due)) {
            try {
                lease = fetch.get();
            }
            catch (TrinoException e) {
                // An outage need not end a query while its credential lasts; a refusal must
                boolean lasts = lease != null && lease.expiry().filter(clock.instant()::isBefore).isPresent();
                if (!lasts || !e.getErrorCode().equals(DeltaErrorCode.DELTA_LAKE_CATALOG_ERROR.toErrorCode())) {
                    throw e;
                }
                log.warn("%s; the credentials in use are still valid", e.getMessage());
            }
            Instant now = clock.instant();
            Duration use = lease.expiry().map(expiry -> Duration.between(now, expiry)).map(left -> Comparators.max(left.dividedBy(2), left.minus(MARGIN))).orElse(MAX_USE);
            due = now.plus(Comparators.min(Comparators.max(use, MIN_USE), MAX_USE));
        }
        return lease.value();
    }

    synchronized void discard(T value)
    {
        if (lease != null && lease.value().equals(value)) {
            lease = null;
        }
    }
}
