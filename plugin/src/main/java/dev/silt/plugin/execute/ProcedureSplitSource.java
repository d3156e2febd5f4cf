package dev.silt.plugin.execute;

import com.google.common.collect.ImmutableList;
import dev.silt.split.SplitBatches;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.DynamicFilterSnapshot;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

record ProcedureSplitSource(SplitBatches batches, BooleanSupplier isFirstToFinish)
        implements ConnectorSplitSource
{
    @Override
    public CompletableFuture<List<ConnectorSplit>> getNextBatch(int maxSize, DynamicFilterSnapshot snapshot)
    {
        return batches.next(maxSize);
    }

    @Override
    public boolean isFinished()
    {
        return batches.isFinished();
    }

    /**
     * The engine demands this exactly once for a statement, though a retry of the query makes a second source.
     */
    @Override
    public Optional<List<Object>> getTableExecuteSplitsInfo()
    {
        return isFirstToFinish.getAsBoolean() ? Optional.of(ImmutableList.of()) : Optional.empty();
    }

    @Override
    public void close()
    {
        batches.close();
    }
}
