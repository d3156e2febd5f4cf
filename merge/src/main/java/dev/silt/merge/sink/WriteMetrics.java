package dev.silt.merge.sink;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.ChangeFile;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.action.RemoveFile;
import dev.silt.metadata.commit.Operation;

import java.util.List;
import java.util.Map;
import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * The metrics of DELETE, UPDATE and MERGE in a table's history, by Spark's names.
 */
public final class WriteMetrics
{
    public static final String DELETED_ROWS = "numDeletedRows";

    private WriteMetrics() {}

    public static Map<String, Long> of(String operation, Fragment.RowChanges rows, List<? extends Action> actions)
    {
        List<DataFile> added = Streams.stream(Iterables.filter(actions, AddFile.class)).map(AddFile::file).toList();
        List<DataFile> removed = Streams.stream(Iterables.filter(actions, RemoveFile.class)).map(RemoveFile::file).toList();
        // A file that only gained a vector counts as neither added nor removed
        Set<String> kept = added.stream().filter(file -> file.deletionVector().isPresent()).map(DataFile::path).collect(toImmutableSet());
        List<DataFile> newFiles = added.stream().filter(file -> !kept.contains(file.path())).toList();
        List<DataFile> goneFiles = removed.stream().filter(file -> !kept.contains(file.path())).toList();
        List<DataFile> oldVectors = removed.stream().filter(file -> file.deletionVector().isPresent()).toList();

        boolean merge = operation.equals(Operation.MERGE);
        String prefix = merge ? "numTarget" : "num";
        ImmutableMap.Builder<String, Long> metrics = ImmutableMap.<String, Long>builder()
                .put(merge ? "numTargetFilesAdded" : "numAddedFiles", (long) newFiles.size())
                .put(merge ? "numTargetFilesRemoved" : "numRemovedFiles", (long) goneFiles.size())
                .put(merge ? "numTargetBytesAdded" : "numAddedBytes", newFiles.stream().mapToLong(DataFile::size).sum())
                .put(merge ? "numTargetBytesRemoved" : "numRemovedBytes", goneFiles.stream().mapToLong(DataFile::size).sum())
                .put(merge ? "numTargetChangeFilesAdded" : "numAddedChangeFiles", actions.stream().filter(ChangeFile.class::isInstance).count())
                .put(merge ? "numTargetRowsCopied" : "numCopiedRows", rows.copied())
                .put(prefix + "DeletionVectorsAdded", (long) kept.size())
                .put(prefix + "DeletionVectorsRemoved", (long) oldVectors.size())
                .put(prefix + "DeletionVectorsUpdated", oldVectors.stream().filter(file -> kept.contains(file.path())).count());
        switch (operation) {
            case Operation.DELETE -> metrics.put(DELETED_ROWS, rows.deleted());
            case Operation.UPDATE -> metrics.put("numUpdatedRows", rows.updated());
            default -> metrics.put("numTargetRowsInserted", rows.inserted())
                    .put("numTargetRowsUpdated", rows.updated())
                    .put("numTargetRowsMatchedUpdated", rows.updated())
                    .put("numTargetRowsDeleted", rows.deleted())
                    .put("numTargetRowsMatchedDeleted", rows.deleted())
                    .put("numOutputRows", rows.inserted() + rows.updated() + rows.copied());
        }
        return metrics.buildOrThrow();
    }
}
