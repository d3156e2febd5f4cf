package dev.silt.merge.file;

import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.parquet.ParallelColumns;
import dev.silt.metadata.parquet.ParquetLayout;
import dev.silt.metadata.storage.TableRoot;
import io.trino.filesystem.Location;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.writer.ParquetWriter;
import io.trino.spi.Page;
import jakarta.annotation.Nullable;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;

import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;

/**
 * One Parquet file and its statistics. Storage is not touched before the first row group is full,
 * so a small file that is abandoned leaves nothing behind.
 */
public final class DataFileWriter
{
    private final WriteContext context;
    private final Map<String, String> partitionValues;
    private final String path;
    private final Location location;
    private final AggregatedMemoryContext memory = newSimpleAggregatedMemoryContext();
    private final LazyOutput output = new LazyOutput();
    private final ParquetWriter writer;
    private final StatisticsCollector statistics;

    public DataFileWriter(WriteContext context, FileLayout layout, Map<String, String> partitionValues)
    {
        this.context = context;
        this.partitionValues = partitionValues;
        this.path = layout.newPath(partitionValues);
        this.location = context.store().root().child(path);
        this.writer = new ParquetLayout(layout.storedFields()).newWriter(output, context.options().parquetWriter(), context.options().codec());
        this.statistics = new StatisticsCollector(layout.storedFields(), layout.indexed());
    }

    public void write(Page page)
    {
        try {
            writer.write(page);
        }
        catch (IOException | UncheckedIOException e) {
            throw context.store().storageError("write " + location, e);
        }
        statistics.add(page);
    }

    /**
     * As {@link #write}, on several processors. It is for a file whose rows no other writer could take a share of.
     */
    public void writeInParallel(Page page)
    {
        ParallelColumns.use(writer, Math.min(context.options().parquetWriter().getMaxRowGroupSize(), context.options().targetFileSize().toBytes()));
        write(page);
    }

    public long size()
    {
        return writer.getEstimatedWrittenBytes();
    }

    long unwrittenBytes()
    {
        return Math.max(size() - output.length, 0);
    }

    public long retainedBytes()
    {
        return writer.getRetainedBytes() + memory.getBytes();
    }

    public AddFile finish()
    {
        try {
            writer.close();
        }
        catch (IOException | UncheckedIOException e) {
            throw context.store().storageError("write " + location, e);
        }
        return new AddFile(new DataFile(TableRoot.toLogPath(path), output.length, System.currentTimeMillis(), partitionValues), Optional.of(statistics.toJson()));
    }

    /**
     * Releases the stream. The caller deletes whatever that leaves in storage.
     */
    public void abort()
    {
        try {
            output.close();
        }
        catch (IOException | RuntimeException _) {
            // The statement has failed already, for a better reason
        }
    }

    private final class LazyOutput
            extends OutputStream
    {
        @Nullable
        private OutputStream stream;
        private long length;

        @Override
        public void write(int value)
                throws IOException
        {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int count)
                throws IOException
        {
            if (stream == null) {
                context.onCreate(location);
                stream = context.store().fileSystem().newOutputFile(location).create(memory);
            }
            stream.write(bytes, offset, count);
            length += count;
            context.writtenBytes().addAndGet(count);
        }

        @Override
        public void close()
                throws IOException
        {
            if (stream != null) {
                stream.close();
            }
        }
    }
}
