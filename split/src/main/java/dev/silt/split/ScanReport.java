package dev.silt.split;

import com.google.common.base.CaseFormat;
import com.google.common.collect.Maps;
import io.trino.plugin.base.metrics.LongCount;
import io.trino.spi.metrics.Metrics;

import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.util.stream.Collectors.joining;

/**
 * What a scan did with the table's files. EXPLAIN ANALYZE prints metrics only when VERBOSE, but always prints the table handle,
 * so the coordinator's handle carries this. It is no part of the handle's identity.
 */
public final class ScanReport
{
    private final Map<Count, AtomicLong> counts = Maps.toMap(EnumSet.allOf(Count.class), _ -> new AtomicLong());
    private volatile boolean started;

    enum Count
    {
        FILES,
        SKIPPED_BY_PARTITION,
        SKIPPED_BY_STATISTICS,
        SKIPPED_BY_DYNAMIC_FILTER,
        SKIPPED_BY_LIMIT,
        ROWS_REMOVED_BY_VECTORS,
    }

    /**
     * A query that is retried starts again.
     */
    void start()
    {
        counts.values().forEach(count -> count.set(0));
        started = true;
    }

    void add(Count count, long amount)
    {
        counts.get(count).addAndGet(amount);
    }

    Metrics toMetrics()
    {
        return new Metrics(counts.entrySet().stream().collect(toImmutableMap(entry -> name(entry.getKey()), entry -> new LongCount(entry.getValue().get()))));
    }

    Optional<String> describe()
    {
        return started ? Optional.of(counts.entrySet().stream().map(entry -> name(entry.getKey()) + " = " + entry.getValue()).collect(joining(", ", "[", "]"))) : Optional.empty();
    }

    private static String name(Count count)
    {
        return CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_CAMEL, count.name());
    }

    @Override
    public boolean equals(Object other)
    {
        return other instanceof ScanReport;
    }

    @Override
    public int hashCode()
    {
        return 0;
    }
}
