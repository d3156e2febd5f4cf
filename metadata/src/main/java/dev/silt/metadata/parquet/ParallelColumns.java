package dev.silt.metadata.parquet;

import com.google.common.collect.ImmutableList;
import dev.silt.metadata.storage.ReadAhead;
import io.trino.parquet.writer.ColumnChunk;
import io.trino.parquet.writer.ColumnWriter;
import io.trino.parquet.writer.ParquetWriter;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

import static java.util.Comparator.comparingLong;

/**
 * Encodes and compresses the columns of one row group side by side. Blocks wait until there are enough to share out.
 */
public final class ParallelColumns
{
    private static final long MAX_WAITING_BYTES = 8 * 1024 * 1024;

    private final List<Column> columns;
    private final long maxWaitingBytes;
    private long waitingBytes;
    private boolean closed;

    private ParallelColumns(List<ColumnWriter> writers, long rowGroupBytes)
    {
        this.columns = writers.stream().map(Column::new).toList();
        // The sizes that end a row group and a file leave out what waits
        this.maxWaitingBytes = Math.min(MAX_WAITING_BYTES, rowGroupBytes / 16);
    }

    /**
     * Applies to the rest of the writer's current row group.
     *
     * @param rowGroupBytes the size that a row group is meant to have at most
     */
    public static void use(ParquetWriter writer, long rowGroupBytes)
    {
        List<ColumnWriter> writers = TrinoInternals.columnWriters(writer);
        if (writers.size() > 1 && !(writers.getFirst() instanceof Column)) {
            TrinoInternals.setColumnWriters(writer, ImmutableList.copyOf(new ParallelColumns(writers, rowGroupBytes).columns));
        }
    }

    private void encode()
    {
        // The largest first, so that none is left to run alone
        Queue<Column> remaining = new ConcurrentLinkedQueue<>(columns.stream().sorted(comparingLong((Column column) -> column.bytes).reversed()).toList());
        ReadAhead.runAll(Collections.nCopies(Math.min(columns.size(), Runtime.getRuntime().availableProcessors()), () -> {
            for (Column column = remaining.poll(); column != null; column = remaining.poll()) {
                column.encode();
            }
        }));
        waitingBytes = 0;
    }

    private final class Column
            implements ColumnWriter
    {
        private final ColumnWriter writer;
        private final List<ColumnChunk> waiting = new ArrayList<>();
        private long bytes;
        private List<BufferData> encoded = ImmutableList.of();

        Column(ColumnWriter writer)
        {
            this.writer = writer;
        }

        @Override
        public void writeBlock(ColumnChunk chunk)
        {
            waiting.add(chunk);
            long size = chunk.getBlock().getRetainedSizeInBytes();
            bytes += size;
            waitingBytes += size;
            if (waitingBytes > maxWaitingBytes && equals(columns.getLast())) {
                ParallelColumns.this.encode();
            }
        }

        @Override
        public void close()
        {
            if (!closed) {
                closed = true;
                ParallelColumns.this.encode();
            }
        }

        @Override
        public List<BufferData> getBuffer()
        {
            return encoded;
        }

        @Override
        public long getEstimatedBufferedBytes(CompressionStats compression)
        {
            return writer.getEstimatedBufferedBytes(compression);
        }

        @Override
        public CompressionStats getCompressionStats()
        {
            return writer.getCompressionStats();
        }

        @Override
        public long getRetainedBytes()
        {
            return writer.getRetainedBytes() + bytes;
        }

        private void encode()
        {
            try {
                for (ColumnChunk chunk : waiting) {
                    writer.writeBlock(chunk);
                }
                waiting.clear();
                bytes = 0;
                if (closed) {
                    writer.close();
                    encoded = writer.getBuffer();
                }
            }
            catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
