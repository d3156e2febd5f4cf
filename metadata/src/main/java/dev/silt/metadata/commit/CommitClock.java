package dev.silt.metadata.commit;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Maps;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.CommitInfo;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.feature.TableConfiguration;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.feature.TableFeature;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.log.LogListing;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.metadata.storage.TableStore;
import io.trino.filesystem.Location;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_TABLE;

/**
 * In-commit timestamps, which rise with the version whatever the writers' clocks say.
 */
final class CommitClock
{
    private static final int REMEMBERED_COMMITS = 1000;

    // Saves a request when this process made the previous commit
    private final Cache<Commit, Long> known = CacheBuilder.newBuilder().maximumSize(REMEMBERED_COMMITS).build();

    private record Commit(TableRoot root, String tableId, long version) {}

    /**
     * Empty if the commit's definition of the table does not enable them.
     */
    OptionalLong next(TableStore store, Optional<Snapshot> latest, TableDefinition definition)
    {
        if (!isEnabled(definition)) {
            return OptionalLong.empty();
        }
        return OptionalLong.of(Math.max(System.currentTimeMillis(), latest.map(snapshot -> timeOf(store, snapshot) + 1).orElse(0L)));
    }

    void remember(TableStore store, CommitContent commit)
    {
        commit.info().number(CommitInfo.IN_COMMIT_TIMESTAMP).ifPresent(time -> known.put(new Commit(store.root(), commit.definition().metadata().id(), commit.version()), time));
    }

    /**
     * The table's next metadata, with the properties that say since when its commits have timestamps.
     */
    static Metadata withEnablement(Optional<Snapshot> latest, TableDefinition definition, OptionalLong timestamp)
    {
        Optional<Snapshot> enabled = latest.filter(snapshot -> isEnabled(snapshot.definition()));
        if (timestamp.isEmpty() && enabled.isEmpty()) {
            return definition.metadata();
        }
        Map<String, String> properties = new LinkedHashMap<>(definition.metadata().configuration());
        TableConfiguration.TIMESTAMP_ENABLEMENT.forEach(properties::remove);
        if (timestamp.isPresent() && enabled.isPresent()) {
            properties.putAll(Maps.filterKeys(enabled.get().definition().metadata().configuration(), TableConfiguration.TIMESTAMP_ENABLEMENT::contains));
        }
        else if (timestamp.isPresent() && latest.isPresent()) {
            properties.put(TableConfiguration.TIMESTAMPS_SINCE_VERSION, Long.toString(latest.get().version() + 1));
            properties.put(TableConfiguration.TIMESTAMPS_SINCE_TIME, Long.toString(timestamp.getAsLong()));
        }
        return definition.metadata().withConfiguration(properties);
    }

    /**
     * Empty when the commit is gone or does not start with this action.
     */
    static Optional<CommitInfo> readInfo(TableStore store, long version)
    {
        Location location = LogFile.findCommit(store, version);
        List<Action> first = new ArrayList<>();
        try (InputStream input = store.fileSystem().newInputFile(location).newStream()) {
            ActionJson.read(input, action -> !first.add(action));
        }
        catch (FileNotFoundException _) {
            return Optional.empty();
        }
        catch (IOException | MalformedException e) {
            throw store.readError(DELTA_LAKE_INVALID_TABLE, location, e);
        }
        return first.stream().filter(CommitInfo.class::isInstance).map(CommitInfo.class::cast).findFirst();
    }

    private long timeOf(TableStore store, Snapshot snapshot)
    {
        if (!isEnabled(snapshot.definition())) {
            return modificationTime(store, snapshot.version());
        }
        return Optional.ofNullable(known.getIfPresent(new Commit(store.root(), snapshot.definition().metadata().id(), snapshot.version())))
                .orElseGet(() -> readInfo(store, snapshot.version()).map(info -> info.number(CommitInfo.IN_COMMIT_TIMESTAMP)).orElse(OptionalLong.empty())
                        .orElseGet(() -> modificationTime(store, snapshot.version())));
    }

    private static long modificationTime(TableStore store, long version)
    {
        return LogListing.from(store, version).files().stream()
                .filter(file -> file.version() == version && file.kind() == LogFile.Kind.COMMIT)
                .mapToLong(file -> file.modified().toEpochMilli())
                .findFirst()
                .orElse(0);
    }

    private static boolean isEnabled(TableDefinition definition)
    {
        return definition.isActive(TableFeature.IN_COMMIT_TIMESTAMP);
    }
}
