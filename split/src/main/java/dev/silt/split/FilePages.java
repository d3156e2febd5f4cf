package dev.silt.split;

import io.trino.spi.connector.SourcePage;
import io.trino.spi.metrics.Metrics;
import jakarta.annotation.Nullable;

/**
 * The pages of one range of one file.
 */
public interface FilePages
        extends AutoCloseable
{
    /**
     * Null at the end. A page's blocks must be loaded before the next page is asked for.
     */
    @Nullable
    SourcePage next();

    default long readBytes()
    {
        return 0;
    }

    default long readNanos()
    {
        return 0;
    }

    default Metrics metrics()
    {
        return Metrics.EMPTY;
    }

    @Override
    default void close() {}
}
