package dev.silt.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Where a server that tests start keeps its files and its log.
 */
public final class ServerFolder
{
    private ServerFolder() {}

    /**
     * A new folder under target/NAME, since test JVMs run side by side and each starts its own servers.
     */
    public static Path create(String name)
    {
        try {
            return Files.createTempDirectory(Files.createDirectories(Path.of("target", name).toAbsolutePath()), "server");
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
