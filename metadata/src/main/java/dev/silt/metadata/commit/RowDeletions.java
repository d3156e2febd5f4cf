package dev.silt.metadata.commit;

import com.google.common.collect.Collections2;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.ChangeFile;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.action.RemoveFile;
import dev.silt.metadata.deletion.DeletionVectors;
import dev.silt.metadata.feature.TableFeature;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.TrinoException;
import jakarta.annotation.Nullable;
import org.roaringbitmap.RoaringBitmap;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The rows that a statement deletes, carried over winners that delete other rows of the same files or compact them.
 */
final class RowDeletions
        implements FileChanges
{
    private final TableStore store;
    private final Transaction transaction;
    private final FileCopier copier;
    private final RebaseFiles files;
    private final Compactions compactions;
    private final boolean checksOverlap;
    private final Map<String, Target> targets = new LinkedHashMap<>();
    private final Set<String> plannedKeys;
    private boolean rebased;

    /**
     * A winner's state of a file.
     */
    private record Step(long version, AddFile file) {}

    RowDeletions(TableStore store, Transaction transaction, FileCopier copier, RebaseFiles files, Compactions compactions, Set<ConflictRule> rules)
    {
        this.store = store;
        this.transaction = transaction;
        this.copier = copier;
        this.files = files;
        this.compactions = compactions;
        this.checksOverlap = rules.contains(ConflictRule.SAME_ROW);
        transaction.actions(RemoveFile.class).forEach(remove -> targets.put(key(remove.file()), new Target(remove)));
        transaction.actions(AddFile.class).forEach(add -> Optional.ofNullable(targets.get(key(add.file()))).ifPresent(target -> target.plan(add)));
        this.plannedKeys = ImmutableSet.copyOf(targets.keySet());
    }

    @Override
    public boolean concerns(String key)
    {
        return targets.containsKey(key);
    }

    @Override
    public void follow(Winner winner)
    {
        Map<String, Target> moved = new HashMap<>();
        for (Winner.Change change : Collections2.filter(winner.changes(), change -> concerns(change.key()))) {
            rebased = true;
            if (change.after().isPresent()) {
                targets.get(change.key()).steps.add(new Step(winner.version(), change.after().get()));
                continue;
            }
            Target target = targets.remove(change.key());
            target.abandonPlan();
            if (change.isMove()) {
                moved.put(change.key(), target);
            }
            else if (checksOverlap) {
                throw winner.conflict("deleted or rewrote the file %s, with rows that this statement changes too".formatted(change.key()));
            }
        }
        if (!moved.isEmpty()) {
            followMoves(winner, moved);
        }
    }

    @Override
    public Transaction rebase()
    {
        if (!rebased) {
            return transaction;
        }
        List<Target> stale = targets.values().stream().filter(Target::isStale).toList();
        settle(stale);
        stale.forEach(Target::write);
        files.flush();
        return transaction.withActions(Stream.concat(
                        transaction.actions().stream().filter(action -> !isPlanned(action)),
                        targets.values().stream().flatMap(target -> target.actions.stream()))
                .toList());
    }

    private void followMoves(Winner winner, Map<String, Target> moved)
    {
        Supplier<TrinoException> lost = () -> winner.conflict("moved rows that this statement changes from the file %s to another".formatted(moved.keySet().iterator().next()));
        Compactions.Result compaction = winner.transactionId().flatMap(compactions::find).orElseThrow(lost);
        settle(moved.values());
        Map<String, RoaringBitmap> rows = Maps.transformValues(moved, target -> target.rows);
        compaction.moves().translate(store, rows).forEach((path, positions) -> {
            AddFile output = compaction.outputs().get(path);
            // A change feed that is read from removes and adds would show every copied row as changed
            boolean feedsFromFiles = files.definition().isActive(TableFeature.CHANGE_DATA_FEED) && transaction.actions(ChangeFile.class).isEmpty();
            if (feedsFromFiles && !files.usesVectors() && positions.getLongCardinality() < output.recordCount().orElseThrow()) {
                throw lost.get();
            }
            targets.put(key(output.file()), new Target(output, positions));
        });
    }

    private static void settle(Collection<Target> some)
    {
        ReadAhead.map(some.iterator(), ReadAhead.REQUESTS, Target::settle).drain(_ -> {});
    }

    private boolean isPlanned(Action action)
    {
        return action instanceof RemoveFile || (action instanceof AddFile add && plannedKeys.contains(key(add.file())));
    }

    private String key(DataFile file)
    {
        return store.root().key(file.path());
    }

    /**
     * A file that the statement deletes rows from. Vectors are read only once a winner has touched it, and then only the newest.
     */
    private final class Target
    {
        private final DataFile first;
        private final List<Step> steps = new ArrayList<>();
        private Optional<AddFile> planned = Optional.empty();
        private List<Action> actions;
        private OptionalLong rowCount = OptionalLong.empty();
        @Nullable
        private AddFile current;
        // The rows that the statement deletes, and those that the file has lost as of its current state
        @Nullable
        private RoaringBitmap rows;
        @Nullable
        private RoaringBitmap deleted;

        Target(RemoveFile remove)
        {
            first = remove.file();
            actions = ImmutableList.of(remove);
        }

        Target(AddFile output, RoaringBitmap positions)
        {
            first = output.file();
            current = output;
            rowCount = output.recordCount();
            deleted = DeletionVectors.read(store, first);
            rows = RoaringBitmap.andNot(positions, deleted);
            actions = ImmutableList.of();
        }

        void plan(AddFile add)
        {
            planned = Optional.of(add);
            rowCount = add.recordCount();
            actions = ImmutableList.of(actions.getFirst(), add);
        }

        void abandonPlan()
        {
            planned.ifPresent(add -> files.supersedeVector(add.file()));
        }

        boolean isStale()
        {
            return !steps.isEmpty() || actions.isEmpty();
        }

        Target settle()
        {
            if (rows == null) {
                deleted = DeletionVectors.read(store, first);
                rows = planned.map(add -> RoaringBitmap.andNot(DeletionVectors.read(store, add.file()), deleted)).orElse(RowMoves.ALL_ROWS);
            }
            if (!steps.isEmpty()) {
                RoaringBitmap now = DeletionVectors.read(store, steps.getLast().file().file());
                if (checksOverlap && clashesWith(now)) {
                    Step culprit = steps.stream().filter(step -> clashesWith(DeletionVectors.read(store, step.file().file()))).findFirst().orElseThrow();
                    throw Winner.conflict(store, culprit.version(), (now.contains(deleted) ? "changed the file %s, in rows that this statement changes too"
                            : "restored rows of the file %s, which this statement changes").formatted(first.path()));
                }
                deleted = now;
                current = steps.getLast().file();
                steps.clear();
            }
            return this;
        }

        void write()
        {
            abandonPlan();
            List<Action> result = Lists.newArrayList(current.toRemove(System.currentTimeMillis(), true));
            if (rowCount.isPresent()) {
                result.addAll(files.without(current, rowCount.getAsLong(), RoaringBitmap.or(rows, deleted), copier));
            }
            actions = result;
        }

        private boolean clashesWith(RoaringBitmap theirs)
        {
            return RoaringBitmap.intersects(rows, RoaringBitmap.andNot(theirs, deleted)) || !theirs.contains(deleted);
        }
    }
}
