package dev.silt.merge.optimize;

import dev.silt.merge.cluster.Grid;
import dev.silt.split.FileRange;
import dev.silt.split.FileSplit;
import io.trino.spi.connector.ConnectorSplit;

import java.util.List;
import java.util.Optional;

/**
 * A worker's part of an optimize: all of a group that keeps its order, or some of one that is clustered.
 *
 * @param group a number. The slices of a clustered group are numbered from it on, and no other group has any of those.
 * @param ranges with numbers that no other file of the statement has
 * @param grid absent if the task has all of its group
 */
public record RewriteTask(int group, Label label, List<FileRange> ranges, boolean clustered, Optional<Grid> grid)
        implements ConnectorSplit
{
    @Override
    public long getRetainedSizeInBytes()
    {
        return new FileSplit(ranges, 1).getRetainedSizeInBytes() + grid.map(Grid::retainedBytes).orElse(0L);
    }

    @Override
    public String toString()
    {
        return "%s parts of group %s".formatted(ranges.size(), group);
    }
}
