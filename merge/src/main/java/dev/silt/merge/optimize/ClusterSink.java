package dev.silt.merge.optimize;

import dev.silt.merge.cluster.RowSorter;
import dev.silt.merge.file.WriteContext;
import dev.silt.metadata.storage.ReadAhead;
import io.airlift.slice.Slice;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.connector.ConnectorPageSink;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;

import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.concurrent.CompletableFuture.completedFuture;

/**
 * Sorts the rows that {@link RewriteSource}s route to it, and writes a file for each slice.
 */
public final class ClusterSink
        implements ConnectorPageSink
{
    private final WriteContext context;
    private final RewrittenFiles output;
    private final RowSorter sorter;
    private final Int2ObjectMap<Map<String, String>> partitions = new Int2ObjectOpenHashMap<>();
    private volatile long outputBytes;
    private CompletableFuture<Collection<Slice>> finishing = completedFuture(null);

    public ClusterSink(WriteContext context)
    {
        this.context = context;
        this.output = new RewrittenFiles(context);
        this.sorter = new RowSorter(context, RewrittenFiles.trackingColumns(context.definition()));
    }

    @Override
    public CompletableFuture<?> appendPage(Page page)
    {
        int count = page.getPositionCount();
        Block slices = page.getBlock(page.getChannelCount() - 2);
        Block messages = page.getBlock(page.getChannelCount() - 1);
        long[] keys = new long[count];
        long[] sources = new long[count];
        for (int row = 0; row < count; row++) {
            Slice message = VARCHAR.getSlice(messages, row);
            keys[row] = message.getLong(0);
            sources[row] = message.getLong(Long.BYTES);
            int slice = (int) BIGINT.getLong(slices, row);
            if (!partitions.containsKey(slice)) {
                partitions.put(slice, output.layout().partitionValues(page, row));
            }
        }
        sorter.add(output.layout().storedColumns(context.store(), page)
                .appendColumn(slices)
                .appendColumn(new LongArrayBlock(count, Optional.empty(), keys))
                .appendColumn(new LongArrayBlock(count, Optional.empty(), sources)));
        return NOT_BLOCKED;
    }

    @Override
    public CompletableFuture<Collection<Slice>> finish()
    {
        int width = output.layout().storedFields().size();
        finishing = CompletableFuture.supplyAsync(() -> {
            try (sorter) {
                sorter.finish(page -> {
                    int slice = (int) BIGINT.getLong(page.getBlock(width), 0);
                    output.write(slice, partitions.get(slice), page.getColumns(IntStream.range(0, width).toArray()), page.getBlock(page.getChannelCount() - 1));
                    outputBytes = output.retainedBytes();
                });
            }
            return new RewriteReport(Optional.empty(), output.finish()).encode();
        }, ReadAhead.executor());
        return ReadAhead.detached(finishing);
    }

    @Override
    public void abort()
    {
        sorter.cancel();
        var _ = finishing.whenComplete((_, _) -> {
            sorter.close();
            output.abort();
        });
    }

    @Override
    public long getCompletedBytes()
    {
        return context.writtenBytes().get();
    }

    @Override
    public long getMemoryUsage()
    {
        return sorter.retainedBytes() + outputBytes;
    }
}
