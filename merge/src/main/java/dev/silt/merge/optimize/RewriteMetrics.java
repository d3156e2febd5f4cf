package dev.silt.merge.optimize;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.action.RemoveFile;

import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * The figures of an optimize.
 */
public final class RewriteMetrics
{
    private RewriteMetrics() {}

    public static Map<String, Long> forResult(List<Action> actions)
    {
        List<DataFile> removed = removed(actions);
        long[] sizes = addedSizes(actions);
        return ImmutableMap.of(
                "rewritten_data_files_count", (long) removed.size(),
                "rewritten_bytes", removed.stream().mapToLong(DataFile::size).sum(),
                "added_data_files_count", (long) sizes.length,
                "added_bytes", Arrays.stream(sizes).sum(),
                "removed_deletion_vectors_count", vectors(removed),
                "purged_rows_count", removed.stream().mapToLong(DataFile::deletedCount).sum());
    }

    /**
     * Under Spark's names.
     */
    static Map<String, Long> forHistory(List<Action> actions)
    {
        List<DataFile> removed = removed(actions);
        long[] sizes = addedSizes(actions);
        ImmutableMap.Builder<String, Long> metrics = ImmutableMap.<String, Long>builder()
                .put("numRemovedFiles", (long) removed.size())
                .put("numRemovedBytes", removed.stream().mapToLong(DataFile::size).sum())
                .put("numAddedFiles", (long) sizes.length)
                .put("numAddedBytes", Arrays.stream(sizes).sum())
                .put("numDeletionVectorsRemoved", vectors(removed));
        if (sizes.length > 0) {
            ImmutableMap.of("min", 0, "p25", 25, "p50", 50, "p75", 75, "max", 100)
                    .forEach((name, percent) -> metrics.put(name + "FileSize", sizes[Math.min(sizes.length - 1, (int) ((long) sizes.length * percent / 100))]));
        }
        return metrics.buildOrThrow();
    }

    private static List<DataFile> removed(List<Action> actions)
    {
        return Streams.stream(Iterables.filter(actions, RemoveFile.class)).map(RemoveFile::file).toList();
    }

    private static long[] addedSizes(List<Action> actions)
    {
        return Streams.stream(Iterables.filter(actions, AddFile.class)).mapToLong(add -> add.file().size()).sorted().toArray();
    }

    private static long vectors(List<DataFile> files)
    {
        return files.stream().filter(file -> file.deletionVector().isPresent()).count();
    }
}
