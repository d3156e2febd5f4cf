package dev.silt.metadata.history;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Lists;
import dev.silt.metadata.action.CommitInfo;
import dev.silt.metadata.feature.TableConfiguration;
import dev.silt.metadata.feature.TableFeature;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.log.LogListing;
import dev.silt.metadata.schema.Micros;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.TrinoException;

import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_TABLE;
import static io.trino.spi.StandardErrorCode.INVALID_ARGUMENTS;

/**
 * The commits that the log still has, up to one version, and their times.
 * A commit's time is its in-commit timestamp where the table uses those, and otherwise the time of its file.
 */
public final class History
{
    private final TableStore store;
    private final long earliestVersion;
    private final long latestVersion;
    private final NavigableMap<Long, LogFile> commits;
    // The first commit with an in-commit timestamp
    private final long firstStamped;
    private final long firstStampedMillis;
    private final NavigableMap<Long, Long> fileTimes = new TreeMap<>();

    /**
     * Lists the log and reads none of its files.
     */
    public History(TableStore store, Snapshot latest)
    {
        LogListing listing = LogListing.from(store, 0);
        this.store = store;
        this.earliestVersion = listing.earliestVersion();
        this.latestVersion = latest.version();
        this.commits = ImmutableSortedMap.copyOfSorted(listing.commits()).headMap(latestVersion, true);

        TableConfiguration configuration = latest.definition().configuration();
        boolean stamped = latest.definition().isActive(TableFeature.IN_COMMIT_TIMESTAMP);
        firstStamped = stamped ? store.checked(() -> configuration.number(TableConfiguration.TIMESTAMPS_SINCE_VERSION)).orElse(0L) : Long.MAX_VALUE;
        firstStampedMillis = stamped ? store.checked(() -> configuration.number(TableConfiguration.TIMESTAMPS_SINCE_TIME)).orElse(Long.MIN_VALUE) : Long.MAX_VALUE;

        // Clocks differ and copies lose times, so as in Spark a commit is at least a millisecond later than the one before
        long millis = Long.MIN_VALUE;
        for (LogFile file : commits.headMap(firstStamped).values()) {
            millis = Math.max(millis + 1, file.modified().toEpochMilli());
            fileTimes.put(file.version(), millis);
        }
    }

    /**
     * The first version that can be loaded. Some commits before it may still be there.
     */
    public long earliestVersion()
    {
        return earliestVersion;
    }

    public long latestVersion()
    {
        return latestVersion;
    }

    /**
     * Those whose commits are still there.
     */
    public NavigableSet<Long> versions()
    {
        return commits.navigableKeySet();
    }

    /**
     * Applies a function to commits, several at once, and gives the results in order.
     *
     * @param versions some of {@link #versions}
     */
    public <T> CloseableIterator<T> read(Iterable<Long> versions, Function<Commit, T> function)
    {
        return ReadAhead.map(versions.iterator(), ReadAhead.REQUESTS, version -> function.apply(Commit.fetch(store, commits.get(version))));
    }

    public long commitMillis(long version)
    {
        return commitMillis(version, version < firstStamped ? Optional.empty() : Commit.fetch(store, commits.get(version)).info());
    }

    /**
     * For a caller that has read the commit.
     */
    public long commitMillis(long version, Optional<CommitInfo> info)
    {
        if (version < firstStamped) {
            return fileTimes.get(version);
        }
        long millis = info.map(found -> found.number(CommitInfo.IN_COMMIT_TIMESTAMP)).orElse(OptionalLong.empty())
                .orElseThrow(() -> store.error(DELTA_LAKE_INVALID_TABLE, "the table uses in-commit timestamps, but commit %s has none".formatted(version)));
        if (!Micros.fitsWithZone(millis)) {
            throw store.error(DELTA_LAKE_INVALID_TABLE, "the in-commit timestamp of file %s is out of range: %s".formatted(LogFile.commitLocation(store.root(), version), millis));
        }
        return millis;
    }

    /**
     * The version that was the latest at an instant, if it can still be loaded.
     */
    public long versionAt(Instant instant)
    {
        long version = lastCommitAt(instant).orElse(-1);
        if (version < earliestVersion) {
            throw unavailable("there is no version as of " + instant);
        }
        return version;
    }

    /**
     * The last commit at or before an instant; empty if the instant is before all that the log has.
     */
    public OptionalLong lastCommitAt(Instant instant)
    {
        long millis = instant.toEpochMilli();
        OptionalLong found = millis >= firstStampedMillis ? search(commits.tailMap(firstStamped).keySet(), millis) : OptionalLong.empty();
        if (found.isEmpty()) {
            found = search(fileTimes.keySet(), millis);
        }
        if (found.isPresent() && found.getAsLong() < latestVersion && !commits.containsKey(found.getAsLong() + 1)) {
            throw unavailable("the version as of %s is not known, since commit %s is gone".formatted(instant, found.getAsLong() + 1));
        }
        return found;
    }

    /**
     * An error that says which versions there are.
     */
    public TrinoException unavailable(String problem)
    {
        String since = Optional.ofNullable(commits.ceilingKey(earliestVersion))
                .map(first -> ", and version %s was committed at %s".formatted(first, Instant.ofEpochMilli(commitMillis(first))))
                .orElse("");
        return store.error(INVALID_ARGUMENTS, "%s; its versions are %s to %s%s".formatted(problem, earliestVersion, latestVersion, since));
    }

    private OptionalLong search(Set<Long> ascending, long millis)
    {
        List<Long> versions = ImmutableList.copyOf(ascending);
        // The list is a view, so only the commits that the search looks at are read
        int index = Collections.binarySearch(Lists.transform(versions, this::commitMillis), millis, (time, target) -> time <= target ? -1 : 1);
        int firstLater = -index - 1;
        return firstLater == 0 ? OptionalLong.empty() : OptionalLong.of(versions.get(firstLater - 1));
    }
}
