package dev.silt.merge.cluster;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import dev.silt.merge.file.CreatedFiles;
import dev.silt.merge.file.DataFileWriter;
import dev.silt.merge.file.FileLayout;
import dev.silt.merge.file.WriteContext;
import dev.silt.merge.file.WriteOptions;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.schema.Field;
import dev.silt.split.FileRange;
import dev.silt.split.FileReader;
import io.airlift.units.DataSize;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.writer.ParquetWriterOptions;
import io.trino.spi.Page;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.Type;
import org.apache.parquet.format.CompressionCodec;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.stream.Stream;

import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;

/**
 * Sorts any number of rows within a writer's memory bound. What does not fit waits in sorted files in the table's folder,
 * so a worker needs no disk, and a vacuum finds what a crash left.
 */
public final class RowSorter
        implements AutoCloseable
{
    private static final int RUNS_MERGED_AT_ONCE = 32;
    private static final List<Column> KEY_COLUMNS = Stream.of("$sort_slice", "$sort_key", "$sort_source").map(name -> Column.hidden(name, "long", Column.Role.DATA)).toList();

    private final WriteContext context;
    private final FileLayout layout;
    private final List<Type> types;
    private final long maxBufferBytes;
    private final List<Page> buffer = new ArrayList<>();
    private final Deque<DataFile> runs = new ArrayDeque<>();
    private final AggregatedMemoryContext readMemory = newSimpleAggregatedMemoryContext();
    private volatile long bufferBytes;
    private volatile boolean cancelled;

    /**
     * Its pages hold the stored columns of a table with these extra ones, and then three numbers to sort by.
     */
    public RowSorter(WriteContext table, List<Column> extraColumns)
    {
        // The other half is for the file that is being written
        this.maxBufferBytes = table.options().maxMemory().toBytes() / 2;
        this.context = table.withOptions(runOptions(table.options(), DataSize.ofBytes(Math.max(maxBufferBytes / RUNS_MERGED_AT_ONCE / 2, 1024))));
        this.layout = FileLayout.forSorting(table.definition(), ImmutableList.copyOf(Iterables.concat(extraColumns, KEY_COLUMNS)));
        this.types = layout.storedFields().stream().map(Field::type).toList();
    }

    public void add(Page page)
    {
        page.compact();
        buffer.add(page);
        bufferBytes = bufferBytes + page.getRetainedSizeInBytes() + (long) page.getPositionCount() * SortedPages.BYTES_PER_ROW;
        if (bufferBytes > maxBufferBytes) {
            spill();
        }
    }

    /**
     * Gives all rows in order, in pages that each have one value of the first number.
     */
    public void finish(Consumer<Page> consumer)
    {
        // The last rows stay in memory if that leaves room for reading the others
        if (bufferBytes + runs.size() * (maxBufferBytes / RUNS_MERGED_AT_ONCE) > maxBufferBytes) {
            spill();
        }
        while (runs.size() > RUNS_MERGED_AT_ONCE) {
            // No more than it takes to leave one last merge
            List<DataFile> merged = Stream.generate(runs::remove).limit(Math.min(RUNS_MERGED_AT_ONCE, runs.size() - RUNS_MERGED_AT_ONCE + 1)).toList();
            writeRun(new MergedRuns(open(merged)));
            CreatedFiles.deleteQuietly(context.store(), merged.stream().map(run -> context.store().resolve(run.path()).toString()).toList());
        }
        RowCursor last = new SortedPages(buffer);
        drain(runs.isEmpty() ? last : new MergedRuns(ImmutableList.<RowCursor>builder().addAll(open(runs)).add(last).build()), consumer);
    }

    public long retainedBytes()
    {
        return bufferBytes + readMemory.getBytes();
    }

    /**
     * Makes {@link #finish} fail soon. Any thread may call it.
     */
    public void cancel()
    {
        cancelled = true;
    }

    @Override
    public void close()
    {
        buffer.clear();
        bufferBytes = 0;
        CreatedFiles.deleteQuietly(context.store(), context.createdFiles());
    }

    private void spill()
    {
        if (!buffer.isEmpty()) {
            writeRun(new SortedPages(buffer));
            buffer.clear();
            bufferBytes = 0;
        }
    }

    private void writeRun(RowCursor rows)
    {
        DataFileWriter writer = new DataFileWriter(context, layout, ImmutableMap.of());
        try {
            drain(rows, writer::writeInParallel);
            runs.add(writer.finish().file());
        }
        catch (RuntimeException e) {
            writer.abort();
            throw e;
        }
    }

    private void drain(RowCursor rows, Consumer<Page> consumer)
    {
        rows.drain(types, page -> {
            if (cancelled) {
                throw new CancellationException();
            }
            consumer.accept(page);
        });
    }

    private List<RowCursor> open(Collection<DataFile> files)
    {
        List<Column> columns = layout.storedFields().stream().map(field -> new Column(field, Column.Role.DATA)).toList();
        FileReader reader = new FileReader(context.store(), ColumnMapping.NAME, columns, context.options().parquetReader());
        return files.stream().<RowCursor>map(file -> new StoredRun(() -> reader.open(FileRange.whole(file), TupleDomain.all(), readMemory))).toList();
    }

    /**
     * A merge holds a row group and a page of each run.
     */
    private static WriteOptions runOptions(WriteOptions options, DataSize rowGroupSize)
    {
        return new WriteOptions(
                ParquetWriterOptions.builder().setMaxBlockSize(rowGroupSize).build(),
                ParquetReaderOptions.builder().withMaxReadBlockSize(rowGroupSize).withSmallFileThreshold(DataSize.ofBytes(0)).build(),
                CompressionCodec.SNAPPY,
                options.targetFileSize(),
                options.minIdleFileSize(),
                options.maxOpenFiles(),
                options.maxMemory(),
                options.pageIndexers());
    }
}
