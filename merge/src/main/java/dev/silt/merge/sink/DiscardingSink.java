package dev.silt.merge.sink;

import com.google.common.collect.ImmutableList;
import io.airlift.slice.Slice;
import io.trino.spi.Page;
import io.trino.spi.connector.ConnectorMergeSink;
import io.trino.spi.connector.ConnectorPageSink;

import java.util.Collection;
import java.util.concurrent.CompletableFuture;

import static java.util.concurrent.CompletableFuture.completedFuture;

/**
 * The sink of a statement that the table already holds. The engine runs it all the same, and its rows must not even be checked.
 */
public final class DiscardingSink
        implements ConnectorMergeSink, ConnectorPageSink
{
    @Override
    public CompletableFuture<?> appendPage(Page page)
    {
        return NOT_BLOCKED;
    }

    @Override
    public void storeMergedRows(Page page) {}

    @Override
    public long getCompletedBytes()
    {
        return 0;
    }

    @Override
    public CompletableFuture<Collection<Slice>> finish()
    {
        return completedFuture(ImmutableList.of());
    }

    @Override
    public void abort() {}
}
