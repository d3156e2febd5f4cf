package dev.silt.plugin.execute;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.airlift.slice.Slice;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ConnectorPageSink;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.concurrent.CompletableFuture.completedFuture;

/**
 * Hands reports to the coordinator, and all other rows to the procedure's own sink.
 */
final class ReportSink
        implements ConnectorPageSink
{
    private final int[] channels;
    private final Optional<ConnectorPageSink> rows;
    private final List<Slice> reports = new ArrayList<>();
    private long reportBytes;

    /**
     * @param channels put the engine's columns in the procedure's order
     */
    ReportSink(int[] channels, Optional<ConnectorPageSink> rows)
    {
        this.channels = channels;
        this.rows = rows;
    }

    @Override
    public CompletableFuture<?> appendPage(Page input)
    {
        Page page = input.getColumns(channels);
        Block routes = page.getBlock(channels.length - 2);
        int[] routed = new int[page.getPositionCount()];
        int count = 0;
        for (int position = 0; position < routed.length; position++) {
            if (routes.isNull(position)) {
                reports.add(VARCHAR.getSlice(page.getBlock(channels.length - 1), position).copy());
                reportBytes += reports.getLast().length();
            }
            else {
                routed[count++] = position;
            }
        }
        return count == 0 ? NOT_BLOCKED : rows.orElseThrow().appendPage(count == routed.length ? page : page.copyPositions(routed, 0, count));
    }

    @Override
    public long getCompletedBytes()
    {
        return rows.map(ConnectorPageSink::getCompletedBytes).orElse(0L);
    }

    @Override
    public long getMemoryUsage()
    {
        return reportBytes + rows.map(ConnectorPageSink::getMemoryUsage).orElse(0L);
    }

    @Override
    public CompletableFuture<Collection<Slice>> finish()
    {
        return rows.map(ConnectorPageSink::finish)
                .orElse(completedFuture(ImmutableList.of()))
                .thenApply(fragments -> ImmutableList.copyOf(Iterables.concat(reports, fragments)));
    }

    @Override
    public void abort()
    {
        rows.ifPresent(ConnectorPageSink::abort);
    }
}
