package dev.silt.metadata.log;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ListMultimap;
import dev.silt.metadata.storage.LogOwner;
import dev.silt.metadata.storage.TableStore;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_TABLE;
import static io.trino.spi.StandardErrorCode.INVALID_ARGUMENTS;
import static java.util.Comparator.comparingLong;

/**
 * The log files from some version on, at one moment. For a catalog-managed table, they are those that its catalog has ratified.
 */
public final class LogListing
{
    private final TableStore store;
    private final List<LogFile> files;
    private final NavigableMap<Long, LogFile> commits = new TreeMap<>();
    private final Map<Long, LogFile> checksums = new HashMap<>();
    private final ListMultimap<Long, LogFile> compactions = ArrayListMultimap.create();
    private final NavigableMap<Long, List<LogFile>> checkpoints = new TreeMap<>();

    public static LogListing from(TableStore store, long firstVersion)
    {
        LogListing listing = list(store, firstVersion);
        // A listing that runs beside writers can miss a commit and still show the next, so a gap counts when it is seen twice
        return listing.hasGap() ? list(store, firstVersion) : listing;
    }

    /**
     * Enough of the log to load a version or, if none is given, the latest. {@code _last_checkpoint} only says where to start looking.
     */
    public static LogListing covering(TableStore store, OptionalLong version)
    {
        long target = version.orElse(Long.MAX_VALUE);
        long hint = LastCheckpoint.read(store).orElse(0);
        if (hint > 0 && hint <= target) {
            LogListing listing = from(store, hint);
            if (listing.checkpoints.floorKey(target) != null) {
                return listing;
            }
        }
        return from(store, 0);
    }

    private static LogListing list(TableStore store, long firstVersion)
    {
        Location folder = store.root().child(LogFile.FOLDER);
        // Asked first: a commit that the catalog no longer holds was published before, so the listing shows it
        Optional<LogOwner.Ratified> ratified = store.owner().map(LogOwner::ratified);
        try {
            List<LogFile> files = new ArrayList<>();
            FileIterator entries = store.fileSystem().listFilesStartingFrom(folder, LogFile.prefix(firstVersion));
            while (entries.hasNext()) {
                LogFile.of(entries.next()).ifPresent(files::add);
            }
            ratified.ifPresent(commits -> keepRatified(files, commits, firstVersion));
            files.sort(comparingLong(LogFile::firstVersion).thenComparing(LogFile::name));
            LogListing listing = new LogListing(store, files);
            // An older version must not pass for the latest
            if (ratified.isPresent() && ratified.get().latestVersion() >= firstVersion && listing.latestVersion() < ratified.get().latestVersion()) {
                throw listing.missingCommit(ratified.get().latestVersion());
            }
            return listing;
        }
        catch (IOException | UncheckedIOException | IllegalArgumentException e) {
            throw store.storageError("list " + folder, e);
        }
    }

    private static void keepRatified(List<LogFile> files, LogOwner.Ratified ratified, long firstVersion)
    {
        files.removeIf(file -> file.version() > ratified.latestVersion() || (file.kind() == LogFile.Kind.COMMIT && ratified.unpublished(file.version()).isPresent()));
        ratified.unpublished().stream().filter(commit -> commit.version() >= firstVersion).map(LogFile::of).forEach(files::add);
    }

    private LogListing(TableStore store, List<LogFile> files)
    {
        this.store = store;
        this.files = ImmutableList.copyOf(files);
        ListMultimap<String, LogFile> parts = ArrayListMultimap.create();
        for (LogFile file : files) {
            switch (file.kind()) {
                case COMMIT -> commits.put(file.version(), file);
                case CHECKSUM -> checksums.put(file.version(), file);
                case COMPACTION -> compactions.put(file.firstVersion(), file);
                case CHECKPOINT -> {
                    List<LogFile> checkpoint = parts.get(file.parts() == 1 ? file.name() : file.version() + "/" + file.parts());
                    checkpoint.add(file);
                    if (checkpoint.size() == file.parts()) {
                        checkpoints.putIfAbsent(file.version(), ImmutableList.copyOf(checkpoint));
                    }
                }
            }
        }
    }

    public List<LogFile> files()
    {
        return files;
    }

    public NavigableMap<Long, LogFile> commits()
    {
        return Collections.unmodifiableNavigableMap(commits);
    }

    /**
     * The complete ones only.
     */
    public NavigableMap<Long, List<LogFile>> checkpoints()
    {
        return Collections.unmodifiableNavigableMap(checkpoints);
    }

    public Optional<LogFile> checksum(long version)
    {
        return Optional.ofNullable(checksums.get(version));
    }

    /**
     * -1 when the listing shows no version.
     */
    public long latestVersion()
    {
        long latest = Math.max(commits.isEmpty() ? -1 : commits.lastKey(), checkpoints.isEmpty() ? -1 : checkpoints.lastKey());
        return Math.max(latest, compactions.values().stream().mapToLong(LogFile::version).max().orElse(-1));
    }

    /**
     * The first version that can still be loaded, in a listing of the whole log.
     */
    public long earliestVersion()
    {
        return commits.containsKey(0L) || checkpoints.isEmpty() ? 0 : checkpoints.firstKey();
    }

    public LogSegment segment(long version)
    {
        if (latestVersion() < 0) {
            throw new NoLogException(store);
        }
        if (version > latestVersion() || version < earliestVersion()) {
            LogListing whole = from(store, 0);
            throw store.error(INVALID_ARGUMENTS, "version %s does not exist; its versions are %s to %s".formatted(version, whole.earliestVersion(), whole.latestVersion()));
        }
        Map.Entry<Long, List<LogFile>> checkpoint = checkpoints.floorEntry(version);
        long start = checkpoint == null ? -1 : checkpoint.getKey();
        List<LogFile> deltas = deltasAfter(start, version);
        long reached = deltas.isEmpty() ? start : deltas.getLast().version();
        if (reached < version) {
            throw missingCommit(reached + 1);
        }
        return new LogSegment(version, checkpoint == null ? ImmutableList.of() : checkpoint.getValue(), deltas);
    }

    /**
     * The fewest files that lead from one version towards another. They stop at a gap.
     */
    public List<LogFile> deltasAfter(long start, long end)
    {
        ImmutableList.Builder<LogFile> deltas = ImmutableList.builder();
        long next = start + 1;
        while (next <= end) {
            LogFile file = compactions.get(next).stream()
                    .filter(compaction -> compaction.version() <= end)
                    .max(comparingLong(LogFile::version))
                    .orElse(commits.get(next));
            if (file == null) {
                break;
            }
            deltas.add(file);
            next = file.version() + 1;
        }
        return deltas.build();
    }

    /**
     * Every commit of an inclusive range.
     */
    public List<LogFile> commits(long first, long last)
    {
        ImmutableList.Builder<LogFile> range = ImmutableList.builder();
        for (long version = first; version <= last; version++) {
            if (!commits.containsKey(version)) {
                throw missingCommit(version);
            }
            range.add(commits.get(version));
        }
        return range.build();
    }

    private boolean hasGap()
    {
        SortedMap<Long, LogFile> recent = commits.tailMap(checkpoints.isEmpty() ? 0 : checkpoints.lastKey());
        return !recent.isEmpty() && recent.lastKey() - recent.firstKey() >= recent.size();
    }

    private TrinoException missingCommit(long version)
    {
        return store.error(DELTA_LAKE_INVALID_TABLE, "the log has a gap: file %s is missing".formatted(LogFile.commitLocation(store.root(), version)));
    }
}
