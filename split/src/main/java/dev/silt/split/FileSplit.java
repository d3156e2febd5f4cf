package dev.silt.split;

import com.google.common.collect.ImmutableList;
import io.trino.spi.SplitWeight;
import io.trino.spi.connector.ConnectorSplit;

import java.util.List;
import java.util.Optional;

import static io.airlift.slice.SizeOf.estimatedSizeOf;
import static java.util.stream.Collectors.joining;

/**
 * A part of a large file, or several small ones.
 *
 * @param affinity splits with the same key go to the same worker
 */
public record FileSplit(List<FileRange> ranges, double weight, Optional<String> affinity)
        implements ConnectorSplit
{
    private static final int BYTES_PER_RANGE = 512;

    public FileSplit
    {
        ranges = ImmutableList.copyOf(ranges);
    }

    public FileSplit(List<FileRange> ranges, double weight)
    {
        this(ranges, weight, Optional.empty());
    }

    @Override
    public Optional<String> getAffinityKey()
    {
        return affinity;
    }

    @Override
    public SplitWeight getSplitWeight()
    {
        return SplitWeight.fromProportion(weight);
    }

    @Override
    public long getRetainedSizeInBytes()
    {
        return ranges.stream().mapToLong(range -> BYTES_PER_RANGE + estimatedSizeOf(range.file().path())).sum();
    }

    @Override
    public String toString()
    {
        return ranges.stream().map(range -> range.file().path()).collect(joining(", "));
    }
}
