package dev.silt.metadata.log;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.storage.TableStore;

import java.io.IOException;
import java.io.InputStream;
import java.util.OptionalLong;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * The {@code _last_checkpoint} file. It is a hint, so one that is missing or unreadable is no error.
 */
public final class LastCheckpoint
{
    private static final String NAME = "_last_checkpoint";

    private LastCheckpoint() {}

    public static OptionalLong read(TableStore store)
    {
        try (InputStream input = store.fileSystem().newInputFile(LogFile.location(store.root(), NAME)).newStream()) {
            JsonNode version = ActionJson.MAPPER.readTree(input).path("version");
            return version.canConvertToLong() ? OptionalLong.of(version.longValue()) : OptionalLong.empty();
        }
        catch (IOException | IllegalArgumentException _) {
            return OptionalLong.empty();
        }
    }

    public static void write(TableStore store, long version, long actionCount, long sizeInBytes, long fileCount)
            throws IOException
    {
        if (read(store).orElse(-1) > version) {
            return;
        }
        ObjectNode json = ActionJson.MAPPER.createObjectNode().put("version", version).put("size", actionCount).put("sizeInBytes", sizeInBytes).put("numOfAddFiles", fileCount);
        LocalChecksums.delete(store, NAME);
        store.fileSystem().newOutputFile(LogFile.location(store.root(), NAME)).createOrOverwrite((json + "\n").getBytes(UTF_8));
    }
}
