package dev.silt.plugin.scan;

import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitManager;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.DynamicFilterSnapshot;

import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;

import static java.util.concurrent.TimeUnit.SECONDS;

/**
 * Hands out at most a given number of splits a second, for a store that throttles its clients.
 */
public final class PacedSplitSource
        implements ForwardingSplitSource
{
    private final ConnectorSplitSource source;
    private final int splitsPerSecond;
    private final LongFunction<Executor> afterNanos;
    // The engine asks for one batch at a time
    private volatile long owedNanos;

    /**
     * @param afterNanos gives an executor that waits so long
     */
    public PacedSplitSource(ConnectorSplitSource source, int splitsPerSecond, LongFunction<Executor> afterNanos)
    {
        this.source = source;
        this.splitsPerSecond = splitsPerSecond;
        this.afterNanos = afterNanos;
    }

    /**
     * Paces each of a manager's sources, unless there is no limit.
     */
    public static ConnectorSplitManager pacing(ConnectorSplitManager manager, int splitsPerSecond)
    {
        LongFunction<Executor> timer = nanos -> CompletableFuture.delayedExecutor(nanos, TimeUnit.NANOSECONDS);
        return splitsPerSecond == Integer.MAX_VALUE ? manager : new ConnectorSplitManager()
        {
            @Override
            public ConnectorSplitSource getSplits(
                    ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorTableHandle table, Set<ColumnHandle> dynamicFilterColumns, Constraint constraint)
            {
                return new PacedSplitSource(manager.getSplits(transaction, session, table, dynamicFilterColumns, constraint), splitsPerSecond, timer);
            }
        };
    }

    @Override
    public CompletableFuture<List<ConnectorSplit>> getNextBatch(int maxSize, DynamicFilterSnapshot filter)
    {
        return CompletableFuture.runAsync(() -> {}, afterNanos.apply(owedNanos))
                .thenCompose(_ -> source.getNextBatch(Math.min(maxSize, splitsPerSecond), filter))
                .thenApply(splits -> {
                    owedNanos = SECONDS.toNanos(splits.size()) / splitsPerSecond;
                    return splits;
                });
    }

    @Override
    public ConnectorSplitSource source()
    {
        return source;
    }
}
