package dev.silt.metadata.maintenance;

import com.google.common.collect.ImmutableList;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.ChangeFile;
import dev.silt.metadata.action.CheckpointMetadata;
import dev.silt.metadata.action.CommitInfo;
import dev.silt.metadata.action.DomainMetadata;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.action.RemoveFile;
import dev.silt.metadata.action.SetTransaction;
import dev.silt.metadata.action.Sidecar;
import dev.silt.metadata.commit.CatalogCommitter;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.index.FileKeySet;
import dev.silt.metadata.log.CommitReader;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.log.LogListing;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.SpooledFile;
import dev.silt.metadata.storage.TableStore;
import io.trino.filesystem.Location;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * Writes a log compaction file: the reconciled actions of the commits from after one version up to a snapshot's.
 */
final class LogCompaction
{
    private final MaintainedTable table;
    private final TableStore store;
    private final Snapshot snapshot;
    private final long base;
    private final Map<String, Action> tableActions = new LinkedHashMap<>();
    private final FileKeySet addedPaths;
    // Logical files that have their action, or will
    private final FileKeySet settled;

    /**
     * @param base -1 to start with the first commit
     */
    LogCompaction(MaintainedTable table, Snapshot snapshot, long base)
    {
        this.table = table;
        this.store = table.store();
        this.snapshot = snapshot;
        this.base = base;
        this.addedPaths = new FileKeySet(store.root());
        this.settled = new FileKeySet(store.root());
    }

    void write()
    {
        CatalogCommitter.publish(store);
        List<LogFile> deltas = LogListing.from(store, base + 1).deltasAfter(base, snapshot.version());
        if (deltas.isEmpty() || deltas.getLast().version() != snapshot.version()) {
            throw store.error(TRANSACTION_CONFLICT, "its log was cleaned up while this statement ran");
        }
        Location location = LogFile.location(store.root(), "%s.%s.compacted.json".formatted(LogFile.prefix(base + 1), LogFile.prefix(snapshot.version())));
        try (SpooledFile content = new SpooledFile()) {
            reconcile(deltas, action -> append(content, action));
            // In the log of a table that took this one's place, it would bring the old rows back
            if (!snapshot.isStillIn(store)) {
                throw store.error(TRANSACTION_CONFLICT, "it was replaced while this statement ran");
            }
            content.publish(store.fileSystem().newOutputFile(location));
        }
        catch (FileAlreadyExistsException _) {
            // Another writer made the same file
        }
        catch (IOException | UncheckedIOException e) {
            throw store.storageError("write " + location, e);
        }
    }

    private void reconcile(List<LogFile> deltas, Consumer<Action> output)
    {
        CommitReader.read(store, deltas, (_, action) -> note(action));
        // Readers refuse an empty file
        if (tableActions.isEmpty()) {
            output.accept(snapshot.definition().protocol());
        }
        tableActions.values().forEach(output);
        snapshot.files(store, addedPaths).flatMap(FileGroup::dataFiles).drain(settled::addFile);
        Consumer<RemoveFile> removeOnce = remove -> {
            if (!settled.contains(remove.file())) {
                settled.addFile(remove.file());
                output.accept(remove);
            }
        };
        CommitReader.read(store, deltas.reversed(), (_, action) -> {
            if (action instanceof RemoveFile remove) {
                removeOnce.accept(remove);
            }
        });
        // Some writers add a file with a new vector and do not remove it with the old one. Without that add, it would be live again.
        if (base >= 0) {
            long now = System.currentTimeMillis();
            table.stored(base).files(store, addedPaths).flatMap(FileGroup::addFiles).drain(add -> removeOnce.accept(add.toRemove(now, false)));
        }
        snapshot.files(store, addedPaths).flatMap(FileGroup::addFiles).drain(output::accept);
    }

    private void note(Action action)
    {
        switch (action) {
            case AddFile add -> addedPaths.addPath(add.file().path());
            case Protocol _, Metadata _ -> tableActions.put(action.key(), action);
            case SetTransaction transaction -> tableActions.put(action.key() + " " + transaction.appId(), action);
            case DomainMetadata domain -> tableActions.put(action.key() + " " + domain.domain(), action);
            case RemoveFile _, ChangeFile _, CommitInfo _, Sidecar _, CheckpointMetadata _ -> {}
        }
    }

    private static void append(SpooledFile content, Action action)
    {
        try {
            content.output().write(ActionJson.write(ImmutableList.of(action)));
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
