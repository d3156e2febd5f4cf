package dev.silt.metadata.changes;

import com.google.common.collect.ImmutableList;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.ChangeFile;
import dev.silt.metadata.action.CommitInfo;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.action.DeletionVectorDescriptor;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.action.RemoveFile;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.history.Commit;
import dev.silt.metadata.index.FileKeySet;
import dev.silt.metadata.storage.TableStore;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What must be known of a whole commit before any of its actions can be understood as a change.
 * Of its files it keeps only the hashes and the vectors of the removed ones.
 */
final class CommitOutline
{
    private static final List<String> MERGE_COUNTS = ImmutableList.of("numTargetRowsInserted", "numTargetRowsUpdated", "numTargetRowsDeleted");

    private final TableStore store;
    private final FileKeySet removed;
    private final Map<String, DeletionVectorDescriptor> removedVectors = new HashMap<>();
    private Optional<CommitInfo> info = Optional.empty();
    private Optional<Protocol> protocol = Optional.empty();
    private Optional<Metadata> metadata = Optional.empty();
    private boolean hasChangeFiles;
    private boolean addsFiles;

    CommitOutline(TableStore store, Commit commit)
    {
        this.store = store;
        this.removed = new FileKeySet(store.root());
        commit.actions(Action.class).drain(this::note);
    }

    private void note(Action action)
    {
        switch (action) {
            case CommitInfo found when info.isEmpty() -> info = Optional.of(found);
            case Protocol found -> protocol = Optional.of(found);
            case Metadata found -> metadata = Optional.of(found);
            case ChangeFile _ -> hasChangeFiles = true;
            case AddFile add when add.dataChange() -> {
                checkPath(add.file());
                addsFiles = true;
            }
            case RemoveFile remove when remove.dataChange() -> {
                checkPath(remove.file());
                removed.addPath(remove.file().path());
                remove.file().deletionVector().ifPresent(vector -> removedVectors.put(store.root().key(remove.file().path()), vector));
            }
            default -> {}
        }
    }

    /**
     * No snapshot looks at the commits before its checkpoint, so this may be the first to meet a bad path.
     */
    private void checkPath(DataFile file)
    {
        store.resolve(file.path());
    }

    Optional<CommitInfo> info()
    {
        return info;
    }

    boolean redefinesTable()
    {
        return protocol.isPresent() || metadata.isPresent();
    }

    TableDefinition applyTo(TableDefinition before)
    {
        return redefinesTable() ? TableDefinition.of(store, protocol.orElse(before.protocol()), metadata.orElse(before.metadata())) : before;
    }

    boolean hasChangeFiles()
    {
        return hasChangeFiles;
    }

    boolean addsFiles()
    {
        return addsFiles;
    }

    boolean removesFiles()
    {
        return !removed.isEmpty();
    }

    boolean changesRows()
    {
        return hasChangeFiles || ((addsFiles || removesFiles()) && !isIdleMerge());
    }

    /**
     * With whatever vector.
     */
    boolean removes(DataFile file)
    {
        return removed.contains(file);
    }

    Optional<DeletionVectorDescriptor> removedVector(DataFile file)
    {
        return Optional.ofNullable(removedVectors.get(store.root().key(file.path())));
    }

    /**
     * Spark's MERGE can rewrite files and change no row, and then it writes no {@code cdc} file to say so.
     */
    private boolean isIdleMerge()
    {
        return info.filter(found -> found.text("operation").filter("MERGE"::equals).isPresent())
                .flatMap(found -> found.map("operationMetrics"))
                .filter(metrics -> MERGE_COUNTS.stream().allMatch(name -> "0".equals(metrics.get(name))))
                .isPresent();
    }
}
