package dev.silt.merge.optimize;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.silt.merge.cluster.Grid;
import dev.silt.merge.cluster.Sampler;
import dev.silt.merge.file.WriteContext;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableStore;
import dev.silt.split.FileRange;
import dev.silt.split.FileReader;
import dev.silt.split.SplitPageSource;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.Type;
import jakarta.annotation.Nullable;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * Runs a task, a page at a time. Rows that keep their order are written right here. Those to be clustered go through the engine to a {@link ClusterSink}.
 * Its pages hold the {@link #shuffledColumns}, a slice and a message. That is a row's key and source or, with no slice, a chunk of the task's report.
 */
public final class RewriteSource
        implements ConnectorPageSource
{
    private static final int MESSAGE_BYTES = 2 * Long.BYTES;
    private static final Column POSITION = Column.hidden("$position", "long", Column.Role.POSITION);
    private static final long BYTES_AHEAD = 64L * 1024 * 1024;
    // A task that is smaller spends its time waiting for storage
    private static final long BYTES_NEEDING_SLOT = 8L * 1024 * 1024;

    private final WriteContext context;
    private final RewriteTask task;
    private final List<Column> shuffled;
    private final int width;
    private final Supplier<Grid> grid;
    private final RewrittenFiles output;
    private final long maxFileBytes;
    private final SplitPageSource input;
    private final Optional<WriterSlots.Slot> slot;
    private boolean finished;
    private long rows;

    public RewriteSource(WriteContext context, Goal goal, RewriteTask task, WriterSlots slots, MemoryContext memory)
    {
        TableStore store = context.store();
        ColumnMapping mapping = context.definition().schema().mapping();
        List<Column> carried = carriedColumns(context.definition());
        List<Column> axes = goal.clustering().filter(_ -> task.clustered()).map(Clustering::columns).orElse(ImmutableList.of());
        this.context = context;
        this.task = task;
        this.shuffled = shuffledColumns(context.definition(), goal);
        this.width = carried.size();
        this.grid = Suppliers.memoize(() -> task.grid().orElseGet(() ->
                new Sampler(store, mapping, context.options().parquetReader(), goal.clustering().orElseThrow().curve(), axes).grid(task.ranges(), 1)));
        this.output = new RewrittenFiles(context);
        // Files that were packed to make one are not cut again by a rougher estimate, or the next optimize would pack them anew
        this.maxFileBytes = task.ranges().size() == 1 && task.ranges().getFirst().length() > 2 * goal.targetFileBytes() ? goal.targetFileBytes() : Long.MAX_VALUE;

        FileReader reader = new FileReader(store, mapping, ImmutableList.<Column>builder().addAll(carried).addAll(axes).add(POSITION).build(), context.options().parquetReader());
        long largest = task.ranges().stream().mapToLong(FileRange::length).max().orElse(0);
        this.input = new SplitPageSource(
                task.ranges(),
                Math.clamp(BYTES_AHEAD / (largest + SourcedPages.DECODED_BYTES), 2, ReadAhead.REQUESTS),
                (range, fileMemory) -> new SourcedPages(reader.open(range, TupleDomain.all(), fileMemory), range.fileId().orElseThrow(), fileMemory),
                bytes -> memory.setBytes(bytes + (finished ? 0 : output.retainedBytes())));
        this.slot = !task.clustered() && task.ranges().stream().mapToLong(FileRange::length).sum() >= BYTES_NEEDING_SLOT ? Optional.of(slots.request()) : Optional.empty();
    }

    public static List<Column> shuffledColumns(TableDefinition definition, Goal goal)
    {
        return goal.clustering().isPresent() ? carriedColumns(definition) : ImmutableList.of();
    }

    @Override
    @Nullable
    public SourcePage getNextSourcePage()
    {
        if (finished || isWaiting()) {
            return null;
        }
        SourcePage next = input.getNextSourcePage();
        if (next == null) {
            Page report = report();
            finished = true;
            slot.ifPresent(WriterSlots.Slot::release);
            return SourcePage.create(report);
        }
        Page page = next.getPage();
        Block sources = page.getBlock(page.getChannelCount() - 1);
        rows += page.getPositionCount();
        if (task.clustered()) {
            return SourcePage.create(route(page, sources));
        }
        output.write(task.group(), task.label().partitionValues(), output.layout().storedColumns(context.store(), page), sources);
        if (output.openFileSize() >= maxFileBytes) {
            output.closeFile();
        }
        return null;
    }

    @Override
    public CompletableFuture<?> isBlocked()
    {
        return isWaiting() ? slot.orElseThrow().whenGranted() : NOT_BLOCKED;
    }

    @Override
    public boolean isFinished()
    {
        return finished;
    }

    @Override
    public long getCompletedBytes()
    {
        return input.getCompletedBytes();
    }

    @Override
    public long getReadTimeNanos()
    {
        return input.getReadTimeNanos();
    }

    @Override
    public void close()
    {
        slot.ifPresent(WriterSlots.Slot::release);
        // Once the report is out, the files may come to be committed
        if (!finished) {
            finished = true;
            output.abort();
        }
        input.close();
    }

    private static List<Column> carriedColumns(TableDefinition definition)
    {
        return ImmutableList.copyOf(Iterables.concat(definition.schema().columns(), RewrittenFiles.trackingColumns(definition)));
    }

    private boolean isWaiting()
    {
        return slot.isPresent() && !slot.get().isGranted();
    }

    private Page route(Page page, Block sources)
    {
        int count = page.getPositionCount();
        long[] keys = grid.get().keys(page.getColumns(IntStream.range(width, page.getChannelCount()).toArray()), row -> Sources.file(BIGINT.getLong(sources, row)));
        long[] slices = new long[count];
        Slice messages = Slices.allocate(count * MESSAGE_BYTES);
        int[] offsets = new int[count + 1];
        for (int row = 0; row < count; row++) {
            slices[row] = (long) task.group() + grid.get().slice(keys[row]);
            messages.setLong(offsets[row], keys[row]);
            messages.setLong(offsets[row] + Long.BYTES, BIGINT.getLong(sources, row));
            offsets[row + 1] = offsets[row] + MESSAGE_BYTES;
        }
        return page.getColumns(IntStream.range(0, width).toArray())
                .appendColumn(new LongArrayBlock(count, Optional.empty(), slices))
                .appendColumn(new VariableWidthBlock(count, messages, offsets, Optional.empty()));
    }

    private Page report()
    {
        Map<Integer, DataFile> files = task.ranges().stream().filter(range -> range.start() == 0).collect(toImmutableMap(range -> range.fileId().orElseThrow(), FileRange::file));
        long bytes = task.ranges().stream().mapToLong(FileRange::length).sum();
        List<Slice> chunks = new RewriteReport(Optional.of(new RewriteReport.Read(task.group(), task.label(), files, bytes, rows)), output.finish()).encode();
        BlockBuilder messages = VARCHAR.createBlockBuilder(null, chunks.size());
        chunks.forEach(chunk -> VARCHAR.writeSlice(messages, chunk));
        Stream<Type> nulls = Stream.concat(shuffled.stream().map(Column::type), Stream.of(BIGINT));
        return new Page(nulls.map(type -> RunLengthEncodedBlock.create(type, null, chunks.size())).toArray(Block[]::new)).appendColumn(messages.build());
    }
}
