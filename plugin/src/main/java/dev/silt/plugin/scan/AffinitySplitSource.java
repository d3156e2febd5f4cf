package dev.silt.plugin.scan;

import com.google.common.collect.ImmutableList;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.split.FileSplit;
import dev.silt.split.changes.ChangeSplit;
import io.trino.filesystem.cache.NoopSplitAffinityProvider;
import io.trino.filesystem.cache.SplitAffinityProvider;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.DynamicFilterSnapshot;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * Sends each part of a file to the worker whose cache has it. Files are not packed together then, since a pack depends on the query's filter.
 */
public record AffinitySplitSource(ConnectorSplitSource source, SplitAffinityProvider affinity, TableRoot root)
        implements ForwardingSplitSource
{
    public static ConnectorSplitSource of(ConnectorSplitSource source, SplitAffinityProvider affinity, TableRoot root)
    {
        return affinity instanceof NoopSplitAffinityProvider ? source : new AffinitySplitSource(source, affinity, root);
    }

    @Override
    public CompletableFuture<List<ConnectorSplit>> getNextBatch(int maxSize, DynamicFilterSnapshot dynamicFilter)
    {
        return source.getNextBatch(maxSize, dynamicFilter).thenApply(splits -> splits.stream().<ConnectorSplit>flatMap(this::place).toList());
    }

    private Stream<? extends ConnectorSplit> place(ConnectorSplit split)
    {
        if (split instanceof ChangeSplit changes) {
            return place(changes.files()).map(files -> new ChangeSplit(changes.origin(), (FileSplit) files, changes.previousVector()));
        }
        FileSplit files = (FileSplit) split;
        if (files.ranges().stream().allMatch(range -> range.liveRows().isPresent())) {
            return Stream.of(files);
        }
        return files.ranges().stream().map(range -> new FileSplit(ImmutableList.of(range), files.weight(), affinity.getKey(root + "/" + range.file().path(), range.start(), range.length())));
    }
}
