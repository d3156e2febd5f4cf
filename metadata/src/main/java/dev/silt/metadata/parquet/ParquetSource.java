package dev.silt.metadata.parquet;

import io.airlift.slice.Slice;
import io.trino.filesystem.TrinoInput;
import io.trino.filesystem.TrinoInputFile;
import io.trino.parquet.AbstractParquetDataSource;
import io.trino.parquet.ParquetDataSourceId;
import io.trino.parquet.ParquetReaderOptions;
import jakarta.annotation.Nullable;

import java.io.IOException;

import static java.lang.Math.toIntExact;

/**
 * The bytes of a Parquet file. A small file is fetched whole, with one request.
 */
final class ParquetSource
        extends AbstractParquetDataSource
{
    private final TrinoInputFile file;
    private final ParquetReaderOptions options;
    @Nullable
    private final Slice content;
    @Nullable
    private TrinoInput input;

    static ParquetSource open(TrinoInputFile file, ParquetReaderOptions options)
            throws IOException
    {
        if (file.length() > options.getSmallFileThreshold().toBytes()) {
            return new ParquetSource(file, file.length(), options, null);
        }
        try (TrinoInput input = file.newInput()) {
            return new ParquetSource(file, file.length(), options, input.readFully(0, toIntExact(file.length())));
        }
    }

    private ParquetSource(TrinoInputFile file, long length, ParquetReaderOptions options, @Nullable Slice content)
    {
        super(new ParquetDataSourceId(file.location().toString()), length, options);
        this.file = file;
        this.options = options;
        this.content = content;
    }

    /**
     * The same bytes, for another thread.
     */
    ParquetSource duplicate()
    {
        return new ParquetSource(file, getEstimatedSize(), options, content);
    }

    long retainedBytes()
    {
        return content == null ? 0 : content.length();
    }

    @Override
    protected void readInternal(long position, byte[] buffer, int offset, int length)
            throws IOException
    {
        if (content != null) {
            content.getBytes(toIntExact(position), buffer, offset, length);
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
