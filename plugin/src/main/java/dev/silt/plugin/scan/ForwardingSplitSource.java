package dev.silt.plugin.scan;

import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.metrics.Metrics;

import java.util.List;
import java.util.Optional;

/**
 * Another source, but for its batches.
 */
interface ForwardingSplitSource
        extends ConnectorSplitSource
{
    ConnectorSplitSource source();

    @Override
    default boolean isFinished()
    {
        return source().isFinished();
    }

    @Override
    default Optional<List<Object>> getTableExecuteSplitsInfo()
    {
        return source().getTableExecuteSplitsInfo();
    }

    @Override
    default long getRequestedDynamicFilterWaitTimeoutMillis()
    {
        return source().getRequestedDynamicFilterWaitTimeoutMillis();
    }

    @Override
    default Metrics getMetrics()
    {
        return source().getMetrics();
    }

    @Override
    default void close()
    {
        source().close();
    }
}
