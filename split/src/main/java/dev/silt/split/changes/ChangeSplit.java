package dev.silt.split.changes;

import dev.silt.metadata.action.DeletionVectorDescriptor;
import dev.silt.metadata.changes.FileChange;
import dev.silt.split.FileSplit;
import io.trino.spi.SplitWeight;
import io.trino.spi.connector.ConnectorSplit;

import java.util.Optional;

import static io.airlift.slice.SizeOf.estimatedSizeOf;

/**
 * Files that changed in the same way in one commit.
 *
 * @param previousVector of a revised file, which has a split to itself
 */
public record ChangeSplit(FileChange.Origin origin, FileSplit files, Optional<DeletionVectorDescriptor> previousVector)
        implements ConnectorSplit
{
    @Override
    public Optional<String> getAffinityKey()
    {
        return files.getAffinityKey();
    }

    @Override
    public SplitWeight getSplitWeight()
    {
        return files.getSplitWeight();
    }

    @Override
    public long getRetainedSizeInBytes()
    {
        return files.getRetainedSizeInBytes() + previousVector.map(vector -> estimatedSizeOf(vector.pathOrInlineDv())).orElse(0L);
    }

    @Override
    public String toString()
    {
        return "version %s: %s".formatted(origin.version(), files);
    }
}
