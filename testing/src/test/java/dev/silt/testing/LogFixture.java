package dev.silt.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.silt.metadata.action.ActionJson;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNullElse;

/**
 * Reads and writes a table's log as plain files, as another writer would.
 */
public record LogFixture(Path table)
{
    public Path file(String name)
    {
        return table.resolve("_delta_log").resolve(name);
    }

    public Path commitFile(long version)
    {
        return file("%020d.json".formatted(version));
    }

    public long latestVersion()
    {
        return fileNames().stream().filter(name -> name.matches("\\d{20}\\.json")).mapToLong(name -> Long.parseLong(name.substring(0, 20))).max().orElse(-1);
    }

    public List<String> fileNames()
    {
        return Arrays.stream(requireNonNullElse(file("").toFile().list(), new String[0])).sorted().toList();
    }

    /**
     * The bodies of a commit's actions of one kind, such as {@code add}.
     */
    public List<ObjectNode> actions(long version, String kind)
    {
        try {
            return Files.readAllLines(commitFile(version)).stream()
                    .map(line -> ActionJson.parse("line", line).get(kind))
                    .filter(Objects::nonNull)
                    .map(ObjectNode.class::cast)
                    .toList();
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static String line(String kind, JsonNode body)
    {
        return ActionJson.MAPPER.createObjectNode().set(kind, body).toString();
    }

    /**
     * Writes the next version.
     */
    public void commit(String... lines)
    {
        try {
            Files.createDirectories(file(""));
            Files.write(commitFile(latestVersion() + 1), Arrays.asList(lines), StandardOpenOption.CREATE_NEW);
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Leaves the checkpoint at a version as the only way to the versions from it on.
     */
    public void deleteBefore(long version)
    {
        for (String name : fileNames()) {
            if (name.compareTo("%020d".formatted(version)) < 0) {
                checkState(file(name).toFile().delete(), "Cannot delete %s", name);
            }
        }
    }
}
