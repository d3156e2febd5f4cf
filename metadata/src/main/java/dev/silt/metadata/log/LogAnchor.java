package dev.silt.metadata.log;

import dev.silt.metadata.storage.LogOwner;
import dev.silt.metadata.storage.TableStore;
import io.airlift.slice.XxHash64;
import io.trino.filesystem.TrinoInput;
import io.trino.filesystem.TrinoInputFile;

import java.io.IOException;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.OptionalLong;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_TABLE;

/**
 * The identity of the file that made a version. While a listing still shows it, the table has not been replaced in place.
 *
 * @param fingerprint of the file's first bytes, where the listing alone cannot tell two files apart
 * @param tableId of a catalog-managed table, whose versions never change although their files move when they are published
 */
public record LogAnchor(LogFile file, OptionalLong fingerprint, Optional<String> tableId)
{
    // Holds the commit's time and the random names of its first files
    private static final int FINGERPRINT_BYTES = 16 * 1024;

    public static LogAnchor of(TableStore store, LogListing listing, long version)
    {
        LogFile file = listing.commits().get(version);
        if (file == null) {
            LogSegment segment = listing.segment(version);
            file = segment.deltas().isEmpty() ? segment.checkpoint().getFirst() : segment.deltas().getLast();
        }
        // A store that counts whole seconds gives the same time to a table that was replaced at once
        boolean ambiguous = store.owner().isEmpty() && file.tags().isEmpty() && file.modified().equals(file.modified().truncatedTo(ChronoUnit.SECONDS));
        return new LogAnchor(file, ambiguous ? OptionalLong.of(fingerprint(store, file)) : OptionalLong.empty(), store.owner().map(LogOwner::tableId));
    }

    /**
     * Whether the version is still the one that we read.
     *
     * @param listing one that starts at or before this file
     */
    public boolean holdsIn(TableStore store, LogListing listing)
    {
        // What was loaded through a catalog is never served to a caller that comes without it
        if (tableId.isPresent() || store.owner().isPresent()) {
            return tableId.equals(store.owner().map(LogOwner::tableId)) && listing.latestVersion() >= file.version();
        }
        return listing.files().stream().anyMatch(file::looksLike) && (fingerprint.isEmpty() || fingerprint.getAsLong() == fingerprint(store, file));
    }

    private static long fingerprint(TableStore store, LogFile file)
    {
        TrinoInputFile inputFile = file.open(store);
        try (TrinoInput input = inputFile.newInput()) {
            return XxHash64.hash(input.readFully(0, (int) Math.min(file.length(), FINGERPRINT_BYTES)));
        }
        catch (IOException e) {
            throw store.readError(DELTA_LAKE_INVALID_TABLE, inputFile.location(), e);
        }
    }
}
