package dev.silt.metadata.changes;

import com.google.common.collect.ImmutableList;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.ChangeFile;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.action.RemoveFile;
import dev.silt.metadata.changes.FileChange.Kind;
import dev.silt.metadata.changes.FileChange.Origin;
import dev.silt.metadata.feature.TableConfiguration;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.history.Commit;
import dev.silt.metadata.history.History;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.index.FileKeySet;
import dev.silt.metadata.schema.TableSchema;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.snapshot.SnapshotCache;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.Concatenation;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.TrinoException;
import jakarta.annotation.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

/**
 * Finds the files that hold the changes of a range of commits, streaming through the log.
 */
public final class ChangeFeed
{
    private final TableStore store;
    private final SnapshotCache snapshots;
    private final History history;
    private final ChangeRange range;
    private final TableSchema shown;
    // As of the last commit that was looked at
    @Nullable
    private TableDefinition definition;
    @Nullable
    private TableSchema lastChecked;

    private ChangeFeed(TableStore store, SnapshotCache snapshots, History history, ChangeRange range, TableSchema shown)
    {
        this.store = store;
        this.snapshots = snapshots;
        this.history = history;
        this.range = range;
        this.shown = shown;
    }

    /**
     * In the order of the commits. The iterator fails at a commit whose changes cannot be known, or cannot be read with the schema.
     *
     * @param shown the table's schema at the end of the range
     */
    public static CloseableIterator<FileChange> files(TableStore store, SnapshotCache snapshots, History history, ChangeRange range, TableSchema shown)
    {
        // The log may have been cleaned since the range was made
        ChangeFeed feed = new ChangeFeed(store, snapshots, history, ChangeRange.of(history, range.since(), range.end()), shown);
        return new Concatenation<>(history.read(history.versions().subSet(range.since(), false, range.end(), true), commit -> commit).map(feed::changesOf));
    }

    private CloseableIterator<FileChange> changesOf(Commit commit)
    {
        long version = commit.version();
        CommitOutline outline = new CommitOutline(store, commit);
        Optional<TableDefinition> before = Optional.ofNullable(definition);
        definition = before.map(outline::applyTo).orElseGet(() -> snapshots.at(store, version).definition());
        if (!outline.changesRows()) {
            return CloseableIterator.of(ImmutableList.of());
        }
        if (!definition.schema().equals(lastChecked)) {
            checkReadable(version, definition.schema(), shown, true);
            lastChecked = definition.schema();
        }

        long millis = history.commitMillis(version, outline.info());
        Function<Kind, Origin> origins = kind -> new Origin(version, millis, kind);
        if (outline.hasChangeFiles()) {
            return commit.actions(ChangeFile.class).map(change -> new FileChange(origins.apply(Kind.RECORDED), change.file(), Optional.empty()));
        }
        if (outline.removesFiles() && outline.redefinesTable()) {
            // The table may have been replaced, and what is left of its old columns would not tell which rows went
            TableSchema previous = before.orElseGet(() -> snapshotBefore(version).definition()).schema();
            checkReadable(version, previous, definition.schema(), false);
        }
        return derive(commit, outline, origins);
    }

    /**
     * The changes of a commit that has no {@code cdc} files, from its adds and removes.
     */
    private CloseableIterator<FileChange> derive(Commit commit, CommitOutline outline, Function<Kind, Origin> origins)
    {
        boolean mayHideRewrite = outline.removesFiles() && !definition.configuration().isEnabled(TableConfiguration.CHANGE_DATA_FEED);
        boolean partitioned = !definition.schema().partitionNames().isEmpty();
        FileKeySet revised = new FileKeySet(store.root());
        FileKeySet undescribed = new FileKeySet(store.root());
        Function<DataFile, FileChange> toRemoval = file -> new FileChange(origins.apply(Kind.REMOVED), file, Optional.empty());

        // Each step needs what the one before it has seen
        List<Supplier<CloseableIterator<FileChange>>> steps = new ArrayList<>();
        if (outline.addsFiles()) {
            steps.add(() -> commit.actions(AddFile.class).filter(AddFile::dataChange).map(AddFile::file).map(file -> {
                if (outline.removes(file)) {
                    revised.addPath(file.path());
                    return new FileChange(origins.apply(Kind.REVISED), file, outline.removedVector(file));
                }
                if (mayHideRewrite) {
                    throw unknown(commit.version(), "it rewrote rows while %s was not true (SET PROPERTIES change_data_feed_enabled = true records later ones)"
                            .formatted(TableConfiguration.CHANGE_DATA_FEED));
                }
                return new FileChange(origins.apply(Kind.ADDED), file, Optional.empty());
            }));
        }
        if (outline.removesFiles()) {
            steps.add(() -> commit.actions(RemoveFile.class).filter(remove -> remove.dataChange() && !revised.contains(remove.file())).map(RemoveFile::file).flatMap(file -> {
                if (partitioned && file.partitionValues().isEmpty()) {
                    undescribed.addFile(file);
                    return ImmutableList.of();
                }
                return ImmutableList.of(toRemoval.apply(file));
            }));
            steps.add(() -> filesBefore(commit.version(), undescribed).map(toRemoval));
        }
        return new Concatenation<>(CloseableIterator.of(steps).map(Supplier::get));
    }

    private CloseableIterator<DataFile> filesBefore(long version, FileKeySet files)
    {
        if (files.isEmpty()) {
            return CloseableIterator.of(ImmutableList.of());
        }
        return snapshotBefore(version).files(store, files).flatMap(FileGroup::addFiles).map(AddFile::file);
    }

    private Snapshot snapshotBefore(long version)
    {
        if (version <= history.earliestVersion()) {
            throw unknown(version, "only the version before it, which is gone, describes the files that it removed");
        }
        return snapshots.at(store, version - 1);
    }

    private void checkReadable(long version, TableSchema written, TableSchema later, boolean dropsAllowed)
    {
        Optional<String> obstacle = SchemaChanges.obstacle(written, later, dropsAllowed);
        if (obstacle.isPresent()) {
            throw store.error(NOT_SUPPORTED, "the changes of version %s cannot be read with the schema of version %s, since %s; read the versions before and after that change separately"
                    .formatted(version, range.end(), obstacle.get()));
        }
    }

    private TrinoException unknown(long version, String reason)
    {
        return store.error(NOT_SUPPORTED, "the changes of version %s cannot be known: %s; copy that version or a later one, and read the changes after it".formatted(version, reason));
    }
}
