package dev.silt.metadata.parquet;

import io.airlift.slice.Slice;
import io.trino.filesystem.TrinoInput;
import io.trino.filesystem.TrinoInputFile;
import io.trino.parquet.AbstractParquetDataSource;
import io.trino.parquet.ParquetDataSource;
import io.trino.parquet.ParquetDataSourceId;
import io.trino.parquet.ParquetReaderOptions;
import jakarta.annotation.Nullable;

import java.io.IOException;

import static java.lang.Math.toIntExact;

/**
 * The bytes of a Parquet file. The first request fetches its tail, which holds the footer and the page indexes, or all of a small file.
 */
final class ParquetSource
        extends AbstractParquetDataSource
{
    private static final int TAIL_BYTES = 64 * 1024;

    private final TrinoInputFile file;
    private final ParquetReaderOptions options;
    private final Slice tail;
    @Nullable
    private TrinoInput input;

    static ParquetSource open(TrinoInputFile file, ParquetReaderOptions options)
            throws IOException
    {
        long length = file.length();
        int tailLength = toIntExact(isFetchedWhole(file, options) ? length : Math.min(length, TAIL_BYTES));
        try (TrinoInput input = file.newInput()) {
            return new ParquetSource(file, length, options, input.readFully(length - tailLength, tailLength));
        }
    }

    static boolean isFetchedWhole(TrinoInputFile file, ParquetReaderOptions options)
            throws IOException
    {
        return file.length() <= options.getSmallFileThreshold().toBytes();
    }

    ParquetSource(TrinoInputFile file, long length, ParquetReaderOptions options, Slice tail)
    {
        super(new ParquetDataSourceId(file.location().toString()), length, options);
        this.file = file;
        this.options = options;
        this.tail = tail;
    }

    /**
     * The same bytes, for another thread.
     */
    ParquetDataSource duplicate()
    {
        return tail.length() == getEstimatedSize() ? new WholeFileSource(getId(), tail) : new ParquetSource(file, getEstimatedSize(), options, tail);
    }

    /**
     * As much as has been fetched of the bytes from a position on.
     */
    Slice copyOfTailFrom(long position)
    {
        int length = Math.clamp(getEstimatedSize() - position, 0, tail.length());
        return tail.copy(tail.length() - length, length);
    }

    long retainedBytes()
    {
        return tail.length();
    }

    @Override
    protected void readInternal(long position, byte[] buffer, int offset, int length)
            throws IOException
    {
        long tailStart = getEstimatedSize() - tail.length();
        if (position >= tailStart) {
            tail.getBytes(toIntExact(position - tailStart), buffer, offset, length);
            return;
        }
        if (input == null) {
            input = file.newInput();
        }
        input.readFully(position, buffer, offset, length);
    }

    @Override
    public void close()
            throws IOException
    {
        if (input != null) {
            input.close();
            input = null;
        }
    }
}
