package dev.silt.metadata.commit;

import com.google.common.collect.Collections2;
import com.google.common.collect.Streams;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.RemoveFile;
import dev.silt.metadata.deletion.DeletionVectors;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableStore;
import org.roaringbitmap.RoaringBitmap;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/**
 * A compaction's actions, carried over winners that delete rows of its inputs: those rows are deleted from its outputs too.
 * Where that cannot be done, it gives up the outputs concerned and keeps the rest.
 */
final class CompactedFiles
        implements FileChanges
{
    private final TableStore store;
    private final FileCopier copier;
    private final RebaseFiles files;
    private final boolean followsDeletions;
    private final Transaction planned;
    private final Map<String, RemoveFile> inputs = new LinkedHashMap<>();
    private final Map<String, AddFile> outputs = new LinkedHashMap<>();
    private final Map<String, Winner.Change> changed = new HashMap<>();
    private final Set<String> abandoned = new HashSet<>();
    private RowMoves moves;
    private OptionalLong lastWinner = OptionalLong.empty();

    CompactedFiles(TableStore store, Transaction transaction, Resolution.Compaction compaction, RebaseFiles files, Set<ConflictRule> rules)
    {
        this.store = store;
        this.files = files;
        this.followsDeletions = rules.contains(ConflictRule.MOVED_ROW);
        this.planned = transaction;
        this.moves = compaction.moves();
        this.copier = compaction.copier();
        transaction.actions(RemoveFile.class).forEach(remove -> inputs.put(store.root().key(remove.file().path()), remove));
        transaction.actions(AddFile.class).forEach(add -> outputs.put(add.file().path(), add));
    }

    @Override
    public boolean concerns(String key)
    {
        return inputs.containsKey(key);
    }

    @Override
    public void follow(Winner winner)
    {
        for (Winner.Change change : Collections2.filter(winner.changes(), change -> concerns(change.key()))) {
            lastWinner = OptionalLong.of(winner.version());
            changed.put(change.key(), change);
            // Another compaction has done the work, or the file has row ids that our copy of its rows lacks
            OptionalLong rowIds = inputs.get(change.key()).file().baseRowId();
            if (change.isMove() || change.after().filter(add -> !add.file().baseRowId().equals(rowIds)).isPresent()) {
                abandoned.add(change.key());
            }
        }
    }

    @Override
    public Transaction rebase()
    {
        if (lastWinner.isEmpty()) {
            return planned;
        }
        Map<String, RoaringBitmap> lost = new HashMap<>();
        ReadAhead.map(changed.values().iterator(), ReadAhead.REQUESTS, change -> Map.entry(change.key(), lostRows(change)))
                .drain(entry -> entry.getValue().ifPresentOrElse(rows -> lost.put(entry.getKey(), rows), () -> abandoned.add(entry.getKey())));
        lost.values().removeIf(RoaringBitmap::isEmpty);
        abandon();
        lost.keySet().retainAll(inputs.keySet());
        if (followsDeletions) {
            moves.translate(store, lost).forEach(this::delete);
        }
        files.flush();
        changed.forEach((key, change) -> inputs.computeIfPresent(key, (_, _) -> change.after().map(add -> add.toRemove(System.currentTimeMillis(), false)).orElse(null)));
        changed.clear();
        if (inputs.isEmpty()) {
            throw Winner.conflict(store, lastWinner.getAsLong(), "left none of the files that this statement compacts as they were");
        }
        List<Action> actions = Streams.<Action>concat(
                planned.actions().stream().filter(action -> !(action instanceof AddFile || action instanceof RemoveFile)),
                inputs.values().stream(),
                outputs.values().stream()).toList();
        return planned.withActions(actions).withResolution(new Resolution.Compaction(moves, copier));
    }

    /**
     * Empty if the file has regained rows, which the outputs lack.
     */
    private Optional<RoaringBitmap> lostRows(Winner.Change change)
    {
        RoaringBitmap before = DeletionVectors.read(store, inputs.get(change.key()).file());
        RoaringBitmap after = change.after().map(add -> DeletionVectors.read(store, add.file())).orElse(RowMoves.ALL_ROWS);
        return after.contains(before) ? Optional.of(change.after().isEmpty() ? after : RoaringBitmap.andNot(after, before)) : Optional.empty();
    }

    /**
     * An input stays in the table only if all outputs that draw on it go, and so their other inputs stay too.
     */
    private void abandon()
    {
        RowMoves dropped = moves.connectedTo(store.root(), abandoned);
        for (RowMoves.Output output : dropped.outputs()) {
            files.supersede(outputs.remove(output.path()).file());
            output.inputs().forEach(input -> inputs.remove(store.root().key(input)));
        }
        inputs.keySet().removeAll(abandoned);
        abandoned.clear();
        moves = moves.retain(outputs.keySet());
    }

    private void delete(String path, RoaringBitmap positions)
    {
        AddFile output = outputs.remove(path);
        RoaringBitmap deleted = RoaringBitmap.or(positions, DeletionVectors.read(store, output.file()));
        List<AddFile> rest = files.without(output, output.recordCount().orElseThrow(), deleted, copier);
        rest.forEach(add -> outputs.put(add.file().path(), new AddFile(add.file(), false, add.stats(), output.tags(), output.clusteringProvider())));
        if (!outputs.containsKey(path)) {
            files.supersede(output.file());
            moves = moves.afterCopy(store, path, deleted, rest);
        }
    }
}
