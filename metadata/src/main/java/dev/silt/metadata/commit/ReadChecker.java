package dev.silt.metadata.commit;

import com.google.common.collect.Collections2;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.CommitInfo;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.action.RemoveFile;
import dev.silt.metadata.deletion.DeletionVectors;
import dev.silt.metadata.index.FileChunk;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.index.FileKeySet;
import dev.silt.metadata.skipping.FileFilter;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableStore;
import org.roaringbitmap.RoaringBitmap;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * Finds out whether winners took away or added rows that a transaction's filters select: by partition, then by statistics,
 * and last by the rows themselves, since the bounds of scattered keys always overlap.
 */
final class ReadChecker
{
    private static final String WHOLE_TABLE = " (no comparison of a plain column narrowed what it read)";

    private final TableStore store;
    private final Snapshot snapshot;
    private final Set<ConflictRule> rules;
    private final List<FileFilter> filters;
    private final Optional<Resolution.ByRow> byRow;
    private final boolean serializable;
    private final List<Suspicion> suspicions = new ArrayList<>();

    /**
     * A conflict, if a look at the rows confirms it.
     */
    private record Suspicion(long version, String reason, BooleanSupplier holds) {}

    ReadChecker(TableStore store, Transaction transaction, Set<ConflictRule> rules)
    {
        this.store = store;
        this.snapshot = transaction.snapshot().orElseThrow();
        this.rules = rules;
        this.filters = transaction.reads().stream().filter(read -> !read.isNone()).distinct().map(FileFilter::new).toList();
        this.byRow = transaction.resolution() instanceof Resolution.ByRow rows ? Optional.of(rows) : Optional.empty();
        // A statement on rows changes no metadata but identity marks
        this.serializable = snapshot.definition().configuration().isSerializable() || (byRow.isEmpty() && !transaction.actions(Metadata.class).isEmpty());
    }

    /**
     * WriteSerializable lets the transaction be ordered before a blind append.
     */
    boolean mayPrecede(CommitInfo winner)
    {
        return !serializable && winner.isBlindAppend().orElse(false);
    }

    List<AddFile> mayMatch(List<AddFile> files)
    {
        if (filters.isEmpty()) {
            return ImmutableList.of();
        }
        return Lists.partition(files, FileChunk.MAX_SIZE).stream()
                .flatMap(part -> Arrays.stream(mayMatch(new FileGroup(FileChunk.of(store.root(), part))).positions()).mapToObj(part::get))
                .toList();
    }

    /**
     * The removes of files that may hold a selected row, with what the snapshot knows of each.
     */
    List<RemoveFile> mayHaveRead(List<RemoveFile> removes)
    {
        if (filters.isEmpty() || removes.isEmpty()) {
            return ImmutableList.of();
        }
        FileKeySet paths = new FileKeySet(store.root());
        Map<String, RemoveFile> later = new HashMap<>();
        // The statistics of a list that is not in memory would cost a pass over the checkpoint, and the rows can do without them
        boolean needsAll = byRow.isEmpty() || snapshot.fitsInMemory(store);
        for (RemoveFile remove : removes) {
            if (needsAll || !remove.extendedFileMetadata()) {
                paths.addPath(remove.file().path());
            }
            later.put(key(remove.file()), remove);
        }
        List<RemoveFile> result = new ArrayList<>();
        snapshot.files(store, paths).drain(group -> {
            mayMatch(group).dataFiles().forEach(file -> result.add(describe(later.get(key(file)), file)));
            group.dataFiles().forEach(file -> later.remove(key(file)));
        });
        // A file that is newer than the snapshot matters if a compaction moved rows to it. By file, that was a conflict already.
        if (byRow.isPresent()) {
            mayMatch(later.values().stream().filter(RemoveFile::extendedFileMetadata).map(remove -> new AddFile(remove.file(), Optional.empty())).toList())
                    .forEach(add -> result.add(later.get(key(add.file()))));
            result.addAll(Collections2.filter(later.values(), remove -> !remove.extendedFileMetadata()));
        }
        return ImmutableList.copyOf(result);
    }

    /**
     * Notes what {@link #confirm} must look into.
     */
    void follow(Winner winner)
    {
        if (filters.isEmpty()) {
            return;
        }
        for (Winner.Change change : winner.changes()) {
            if (change.before().isPresent() && (change.changesData() || byRow.map(rows -> rows.reads().selectsByFile()).orElse(true))) {
                RemoveFile before = change.before().get();
                suspect(ConflictRule.READ_ROW, winner, "changed the file %s, with rows that this statement read", before.file(), rows -> changesSelectedRow(rows, before, change.after()));
            }
        }
        for (AddFile add : winner.added()) {
            suspect(ConflictRule.NEW_ROW, winner, "added the file %s, with rows that this statement should have read", add.file(), rows -> rows.reads().selectsAny(add.file(), Optional.empty()));
        }
    }

    /**
     * Reads the suspected files side by side, and fails for the earliest conflict.
     */
    void confirm()
    {
        ReadAhead.map(suspicions.iterator(), ReadAhead.REQUESTS / 2, suspicion -> Optional.of(suspicion).filter(_ -> suspicion.holds().getAsBoolean()))
                .drain(confirmed -> confirmed.ifPresent(conflict -> {
                    boolean unnarrowed = byRow.isPresent() && filters.stream().anyMatch(filter -> filter.predicate().isAll());
                    throw Winner.conflict(store, conflict.version(), conflict.reason() + (unnarrowed ? WHOLE_TABLE : ""));
                }));
        suspicions.clear();
    }

    private void suspect(ConflictRule rule, Winner winner, String reason, DataFile file, Predicate<Resolution.ByRow> test)
    {
        if (rules.contains(rule)) {
            suspicions.add(new Suspicion(winner.version(), reason.replace("%s", file.path()), () -> byRow.map(test::test).orElse(true)));
        }
    }

    private boolean changesSelectedRow(Resolution.ByRow rows, RemoveFile before, Optional<AddFile> after)
    {
        if (after.isEmpty()) {
            // To a lone DELETE, a row that it leaves alone is the same as no row
            boolean ignored = rows.onlyDeletes() && before.dataChange();
            return !ignored && (!before.extendedFileMetadata() || rows.reads().selectsAny(before.file(), Optional.empty()));
        }
        RoaringBitmap deletedBefore = DeletionVectors.read(store, before.file());
        RoaringBitmap deletedAfter = DeletionVectors.read(store, after.get().file());
        // RESTORE brings rows back
        RoaringBitmap changed = rows.onlyDeletes() ? RoaringBitmap.andNot(deletedBefore, deletedAfter) : RoaringBitmap.xor(deletedBefore, deletedAfter);
        return !changed.isEmpty() && rows.reads().selectsAny(after.get().file(), Optional.of(changed));
    }

    private FileGroup mayMatch(FileGroup files)
    {
        FileGroup rest = files;
        for (FileFilter filter : filters) {
            rest = rest.without(filter.mayMatch(store, rest));
        }
        return files.without(rest);
    }

    private static RemoveFile describe(RemoveFile remove, DataFile known)
    {
        return new RemoveFile(known.withDeletionVector(remove.file().deletionVector()), remove.deletionTimestamp(), remove.dataChange(), true, remove.tags());
    }

    private String key(DataFile file)
    {
        return store.root().key(file.path());
    }
}
