package dev.silt.metadata.log;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.CommitInfo;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.storage.TableStore;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoInputFile;
import io.trino.spi.TrinoException;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_TABLE;
import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * A {@code .crc} file, which tells a version's protocol and metadata with one request.
 */
public record VersionChecksum(LogFile file, Protocol protocol, Metadata metadata, Optional<Totals> totals)
{
    /**
     * The number of live files, and the sum of their sizes.
     */
    public record Totals(long files, long bytes)
    {
        public static final Totals NONE = new Totals(0, 0);

        public Totals plus(Totals other)
        {
            return new Totals(files + other.files, bytes + other.bytes);
        }
    }

    /**
     * Empty if the version has no checksum that is its own, readable and of the current layout. The log has the same facts.
     */
    public static Optional<VersionChecksum> read(TableStore store, LogListing listing, long version)
    {
        return listing.checksum(version).filter(_ -> !isLeftOver(listing, version)).flatMap(file -> read(store, file));
    }

    /**
     * For checks of the log, which must not go by times alone: damage in place, or a copy in name order, makes a commit newer than its own checksum.
     */
    public static Optional<VersionChecksum> readToCheck(TableStore store, LogListing listing, long version)
    {
        return listing.checksum(version).filter(_ -> !isOfAnotherCommit(store, listing, version)).flatMap(file -> read(store, file));
    }

    public static Optional<Totals> readTotals(TableStore store, LogListing listing, long version)
    {
        return readToCheck(store, listing, version).flatMap(VersionChecksum::totals);
    }

    public TrinoException disagreement(TableStore store, String subject)
    {
        return store.error(DELTA_LAKE_INVALID_TABLE, "file %s disagrees with the log on %s. A commit may be damaged; if the log is right, delete that file"
                .formatted(LogFile.location(store.root(), file.name()), subject));
    }

    /**
     * Deletes a checksum that was written for another commit of this version, as after a repair that deleted that commit by hand.
     */
    public static void deleteLeftOver(TableStore store, LogListing listing, long version)
    {
        try {
            if (isOfAnotherCommit(store, listing, version)) {
                LocalChecksums.delete(store, location(store, version).fileName());
                store.fileSystem().deleteFile(location(store, version));
            }
        }
        catch (IOException e) {
            throw store.storageError("delete " + location(store, version), e);
        }
    }

    /**
     * Leaves an existing file as it is. Transactions and domains are left out, so that readers take them from the log.
     */
    public static void write(TableStore store, long version, Protocol protocol, Metadata metadata, Totals totals, Optional<CommitInfo> commit)
    {
        ObjectNode json = ActionJson.MAPPER.createObjectNode();
        commit.flatMap(info -> info.text("txnId")).ifPresent(id -> json.put("txnId", id));
        json.put("tableSizeBytes", totals.bytes()).put("numFiles", totals.files()).put("numMetadata", 1).put("numProtocol", 1);
        commit.ifPresent(info -> info.number(CommitInfo.IN_COMMIT_TIMESTAMP).ifPresent(time -> json.put("inCommitTimestampOpt", time)));
        json.set("metadata", metadata.toJson());
        json.set("protocol", protocol.toJson());
        try {
            store.fileSystem().newOutputFile(location(store, version)).createExclusive((json + "\n").getBytes(UTF_8));
        }
        catch (FileAlreadyExistsException _) {
            // It tells the same
        }
        catch (IOException e) {
            throw store.storageError("write " + location(store, version), e);
        }
    }

    private static boolean isLeftOver(LogListing listing, long version)
    {
        LogFile commit = listing.commits().get(version);
        return commit != null && listing.checksum(version).filter(file -> file.modified().isBefore(commit.modified())).isPresent();
    }

    private static boolean isOfAnotherCommit(TableStore store, LogListing listing, long version)
    {
        if (!isLeftOver(listing, version)) {
            return false;
        }
        TrinoInputFile checksum = listing.checksum(version).orElseThrow().open(store);
        String id;
        try (InputStream input = checksum.newStream()) {
            id = ActionJson.MAPPER.readTree(input).path("txnId").textValue();
        }
        catch (JacksonException | FileNotFoundException _) {
            return true;
        }
        catch (IOException e) {
            throw store.storageError("read " + checksum.location(), e);
        }
        List<CommitInfo> found = new ArrayList<>();
        if (id != null) {
            CommitReader.readWhile(store, listing.commits().get(version), action -> !(action instanceof CommitInfo info && found.add(info)));
        }
        return found.isEmpty() || !found.getFirst().text("txnId").equals(Optional.of(id));
    }

    private static Location location(TableStore store, long version)
    {
        return LogFile.location(store.root(), LogFile.prefix(version) + ".crc");
    }

    private static Optional<VersionChecksum> read(TableStore store, LogFile file)
    {
        try (InputStream input = file.open(store).newStream()) {
            JsonNode json = ActionJson.MAPPER.readTree(input);
            Optional<Totals> totals = json.path("numFiles").canConvertToLong() && json.path("tableSizeBytes").canConvertToLong()
                    ? Optional.of(new Totals(json.path("numFiles").longValue(), json.path("tableSizeBytes").longValue()))
                    : Optional.empty();
            return ActionJson.fromJson("protocol", json.path("protocol")).flatMap(protocol -> ActionJson.fromJson("metaData", json.path("metadata"))
                    .map(metadata -> new VersionChecksum(file, (Protocol) protocol, (Metadata) metadata, totals)));
        }
        catch (IOException | MalformedException _) {
            return Optional.empty();
        }
    }
}
