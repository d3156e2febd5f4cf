package dev.silt.plugin.execute;

import com.google.common.primitives.Ints;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SourcePage;
import jakarta.annotation.Nullable;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * A procedure's pages, with their columns in the engine's order.
 */
record ProcedurePageSource(ConnectorPageSource pages, List<Integer> channels)
        implements ConnectorPageSource
{
    @Override
    @Nullable
    public SourcePage getNextSourcePage()
    {
        SourcePage page = pages.getNextSourcePage();
        return page == null ? null : SourcePage.create(page.getColumns(Ints.toArray(channels)));
    }

    @Override
    public boolean isFinished()
    {
        return pages.isFinished();
    }

    @Override
    public CompletableFuture<?> isBlocked()
    {
        return pages.isBlocked();
    }

    @Override
    public long getCompletedBytes()
    {
        return pages.getCompletedBytes();
    }

    @Override
    public long getReadTimeNanos()
    {
        return pages.getReadTimeNanos();
    }

    @Override
    public void close()
            throws IOException
    {
        pages.close();
    }
}
