package dev.silt.metadata.log;

import com.fasterxml.jackson.databind.JsonNode;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.storage.TableStore;

import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/**
 * A {@code .crc} file, which tells a version's protocol and metadata with one request.
 */
public record VersionChecksum(LogFile file, Protocol protocol, Metadata metadata)
{
    /**
     * Empty for a file that is unreadable or of an older layout: the log has the same facts.
     */
    public static Optional<VersionChecksum> read(TableStore store, LogFile file)
    {
        try (InputStream input = file.open(store).newStream()) {
            JsonNode json = ActionJson.MAPPER.readTree(input);
            return ActionJson.fromJson("protocol", json.path("protocol")).flatMap(protocol -> ActionJson.fromJson("metaData", json.path("metadata"))
                    .map(metadata -> new VersionChecksum(file, (Protocol) protocol, (Metadata) metadata)));
        }
        catch (IOException | MalformedException _) {
            return Optional.empty();
        }
    }
}
