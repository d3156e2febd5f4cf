package dev.silt.metadata.snapshot;

import com.google.common.collect.ImmutableList;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.index.FileKeySet;
import dev.silt.metadata.log.LogAnchor;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.log.LogListing;
import dev.silt.metadata.log.VersionChecksum;
import dev.silt.metadata.schema.TableSchema;
import dev.silt.metadata.skipping.FileFilter;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableStore;
import jakarta.annotation.Nullable;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * A table at one version. It is immutable and holds no file system: what is not in memory yet is read through the caller's store.
 */
public final class Snapshot
{
    // A parsed schema, relative to its text
    private static final int SCHEMA_EXPANSION = 6;
    private static final int BYTES_PER_ACTION = 256;

    private final long version;
    private final TableDefinition definition;
    private final Origin origin;
    private final Function<TableStore, TableState> loader;
    private final Lock loading = new ReentrantLock();
    @Nullable
    private volatile TableState state;

    /**
     * @param history the same object for snapshots of which one is known to follow from the other
     * @param checkpoint the one that the file list starts from
     * @param checksum the one that the definition was read from
     * @param budgetBytes how much the file list may take in memory
     * @param onGrowth called when the snapshot may have come to hold more memory
     */
    record Origin(LogAnchor anchor, Object history, List<LogFile> checkpoint, Optional<VersionChecksum> checksum, long budgetBytes, Consumer<Snapshot> onGrowth)
    {
        boolean holdsIn(TableStore store, LogListing listing)
        {
            return checksum.stream().allMatch(used -> listing.files().stream().anyMatch(used.file()::looksLike)) && anchor.holdsIn(store, listing);
        }
    }

    Snapshot(long version, TableDefinition definition, Origin origin, TableState state)
    {
        this(version, definition, origin, _ -> state);
        this.state = state;
    }

    Snapshot(long version, TableDefinition definition, Origin origin, Function<TableStore, TableState> loader)
    {
        this.version = version;
        this.definition = definition;
        this.origin = origin;
        this.loader = loader;
    }

    public long version()
    {
        return version;
    }

    public TableDefinition definition()
    {
        return definition;
    }

    public TableSchema schema()
    {
        return definition.schema();
    }

    public TableState state(TableStore store)
    {
        loading.lock();
        try {
            if (state == null) {
                state = loader.apply(store);
            }
            return state;
        }
        finally {
            loading.unlock();
        }
    }

    /**
     * The live files that may hold a matching row.
     */
    public CloseableIterator<FileGroup> files(TableStore store, FileFilter filter)
    {
        return weighedAfter(matching(store, filter));
    }

    /**
     * Applies a function to every group of live files, in parallel where it is not cheap.
     */
    public <T> CloseableIterator<T> mapFiles(TableStore store, Function<FileGroup, T> function, Predicate<FileGroup> isCheap)
    {
        return weighedAfter(map(state(store).files().groups(store), function, isCheap));
    }

    /**
     * What a reader needs of the live files that may hold a matching row.
     */
    public CloseableIterator<DataFile> dataFiles(TableStore store, FileFilter filter)
    {
        CloseableIterator<FileGroup> groups = filter.needsStatistics() ? matching(store, filter) : state(store).files().list(store).map(group -> filter.mayMatch(store, group));
        AtomicLong room = new AtomicLong(origin.budgetBytes() - retainedBytes());
        return weighedAfter(map(groups, group -> group.listedFiles(room), group -> group.isEmpty() || group.isListingKept()).flatMap(files -> files));
    }

    private CloseableIterator<FileGroup> matching(TableStore store, FileFilter filter)
    {
        CloseableIterator<FileGroup> groups = state(store).files().groups(store, chunk -> filter.prepare(store, chunk));
        return map(groups, group -> filter.mayMatch(store, group), group -> filter.isCheapFor(group.chunk())).filter(group -> !group.isEmpty());
    }

    private static <T> CloseableIterator<T> map(CloseableIterator<FileGroup> files, Function<FileGroup, T> function, Predicate<FileGroup> isCheap)
    {
        return files.pipe(groups -> ReadAhead.map(groups, ReadAhead.PROCESSORS, function, isCheap));
    }

    private <T> CloseableIterator<T> weighedAfter(CloseableIterator<T> results)
    {
        return CloseableIterator.of(results, () -> {
            results.close();
            origin.onGrowth().accept(this);
        });
    }

    /**
     * Loads the file list, and tells whether it is small enough to stay in memory.
     */
    public boolean fitsInMemory(TableStore store)
    {
        return state(store).files().load(store);
    }

    /**
     * The live files that a set names.
     */
    public CloseableIterator<FileGroup> files(TableStore store, FileKeySet keys)
    {
        return keys.isEmpty() ? CloseableIterator.of(ImmutableList.of()) : mapFiles(store, keys::find, _ -> true).filter(group -> !group.isEmpty());
    }

    /**
     * Whether storage still holds this version, and not another table's in its place.
     */
    public boolean isStillIn(TableStore store)
    {
        return origin.anchor().holdsIn(store, LogListing.from(store, origin.anchor().file().firstVersion()));
    }

    public boolean follows(TableStore store, Snapshot earlier)
    {
        return version >= earlier.version && (sharesHistoryWith(earlier) || earlier.isStillIn(store));
    }

    public long retainedBytes()
    {
        return (long) definition.metadata().schemaString().length() * SCHEMA_EXPANSION + 16 * BYTES_PER_ACTION + loadedState()
                .map(loaded -> loaded.files().retainedBytes() + (long) (loaded.transactions().size() + loaded.domains().size()) * BYTES_PER_ACTION)
                .orElse(0L);
    }

    @SuppressWarnings("ReferenceEquality")
    boolean sharesHistoryWith(Snapshot other)
    {
        return origin.history() == other.origin.history();
    }

    Origin origin()
    {
        return origin;
    }

    Optional<TableState> loadedState()
    {
        return Optional.ofNullable(state);
    }

    boolean isResident()
    {
        return loadedState().filter(loaded -> loaded.files().isResident()).isPresent();
    }
}
