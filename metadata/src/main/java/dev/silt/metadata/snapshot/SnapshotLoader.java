package dev.silt.metadata.snapshot;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.index.BaseFiles;
import dev.silt.metadata.log.LogAnchor;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.log.LogListing;
import dev.silt.metadata.log.LogSegment;
import dev.silt.metadata.log.MetadataSource;
import dev.silt.metadata.log.VersionChecksum;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.TrinoException;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Function;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_SCHEMA;

/**
 * Makes snapshots from listings, with as little reading as an earlier snapshot allows.
 */
record SnapshotLoader(TableStore store, BaseFiles.Budget budget, Consumer<Snapshot> onGrowth)
{
    Snapshot load(OptionalLong version)
    {
        LogListing listing = LogListing.covering(store, version);
        return load(listing, version.orElse(listing.latestVersion()), new Object());
    }

    /**
     * Lists from the snapshot's own version, or from its checkpoint as long as it still needs that.
     */
    LogListing listSince(Snapshot snapshot)
    {
        List<LogFile> checkpoint = snapshot.origin().checkpoint();
        if (snapshot.isResident()) {
            return LogListing.from(store, snapshot.origin().anchor().file().firstVersion());
        }
        return LogListing.from(store, checkpoint.isEmpty() ? 0 : checkpoint.getFirst().version());
    }

    /**
     * Whether a snapshot that the listing confirms needs no change to stand for a version.
     */
    static boolean isCurrent(Snapshot snapshot, LogListing listing, long version)
    {
        return snapshot.version() == version && canBuildOn(snapshot, listing, version);
    }

    /**
     * @param listing from {@link #listSince}, and showing the snapshot's anchor
     */
    Snapshot advance(Snapshot snapshot, LogListing listing, long version)
    {
        if (isCurrent(snapshot, listing, version)) {
            return snapshot;
        }
        Snapshot.Origin origin = snapshot.origin();
        List<LogFile> deltas = listing.deltasAfter(snapshot.version(), version);
        Optional<TableState> previous = snapshot.loadedState();
        if (previous.isPresent() && canBuildOn(snapshot, listing, version) && !deltas.isEmpty() && deltas.getLast().version() == version) {
            LogAnchor anchor = LogAnchor.of(store, listing, version);
            TableState state = LogReplay.advance(store, previous.get(), deltas);
            TableDefinition definition = describes(snapshot.definition(), state) ? snapshot.definition() : define(state, ImmutableList.of(), deltas);
            return new Snapshot(version, definition, new Snapshot.Origin(anchor, origin.history(), origin.checkpoint(), Optional.empty(), budget.bytes(), onGrowth), state);
        }
        boolean covers = listing.checkpoints().floorKey(version) != null || listing.commits().containsKey(0L);
        return load(covers ? listing : LogListing.from(store, 0), version, origin.history());
    }

    private Snapshot load(LogListing listing, long version, Object history)
    {
        LogSegment segment = listing.segment(version);
        LogAnchor anchor = LogAnchor.of(store, listing, version);
        Optional<VersionChecksum> checksum = VersionChecksum.read(store, listing, version);
        Optional<TableDefinition> stated = checksum.flatMap(this::define);
        Snapshot.Origin origin = new Snapshot.Origin(anchor, history, segment.checkpoint(), stated.flatMap(_ -> checksum), budget.bytes(), onGrowth);
        if (stated.isEmpty()) {
            TableState state = LogReplay.replay(store, segment, budget);
            return new Snapshot(version, define(state, segment.checkpoint(), segment.deltas()), origin, state);
        }
        return new Snapshot(version, stated.get(), origin, lazyReplay(segment, stated.get(), checksum.orElseThrow(), budget));
    }

    private TableDefinition define(TableState state, List<LogFile> checkpoint, List<LogFile> deltas)
    {
        try {
            return TableDefinition.of(store, state.protocol(), state.metadata());
        }
        catch (TrinoException e) {
            throw MetadataSource.name(store, e, checkpoint, deltas);
        }
    }

    /**
     * Empty if its schema is bad. The log may have a good one, and otherwise the error should name the commit.
     */
    private Optional<TableDefinition> define(VersionChecksum checksum)
    {
        try {
            return Optional.of(TableDefinition.of(store, checksum.protocol(), checksum.metadata()));
        }
        catch (TrinoException e) {
            if (e.getErrorCode().equals(DELTA_LAKE_INVALID_SCHEMA.toErrorCode())) {
                return Optional.empty();
            }
            throw e;
        }
    }

    // Static, so that the snapshot cannot come to hold this caller's store
    private static Function<TableStore, TableState> lazyReplay(LogSegment segment, TableDefinition definition, VersionChecksum checksum, BaseFiles.Budget budget)
    {
        return store -> {
            TableState state = LogReplay.replay(store, segment, budget);
            TableDefinition replayed = TableDefinition.of(store, state.protocol(), state.metadata());
            if (!replayed.schema().equals(definition.schema()) || !replayed.protocol().equals(definition.protocol()) || !replayed.configuration().equals(definition.configuration())) {
                throw checksum.disagreement(store, "the protocol or the metadata");
            }
            return state;
        };
    }

    /**
     * A file list that is not in memory moves on to the newest checkpoint, since the old one will be cleaned up.
     */
    private static boolean canBuildOn(Snapshot snapshot, LogListing listing, long version)
    {
        List<LogFile> used = snapshot.origin().checkpoint();
        List<LogFile> newest = Optional.ofNullable(listing.checkpoints().floorEntry(version)).map(Map.Entry::getValue).orElse(ImmutableList.of());
        return snapshot.isResident() || (used.size() == newest.size() && Streams.zip(used.stream(), newest.stream(), LogFile::looksLike).allMatch(same -> same));
    }

    private static boolean describes(TableDefinition definition, TableState state)
    {
        return definition.protocol().equals(state.protocol()) && definition.metadata().equals(state.metadata());
    }
}
