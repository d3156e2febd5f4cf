package dev.silt.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Where tests keep their tables, and the servers that they start keep their files and logs.
 */
public final class Scratch
{
    private static final Path ROOT = chooseRoot();

    private Scratch() {}

    public static Path root()
    {
        return ROOT;
    }

    /**
     * A new folder under NAME, since test JVMs run side by side and each has its own servers.
     */
    public static Path newFolder(String name)
    {
        try {
            return Files.createTempDirectory(Files.createDirectories(ROOT.resolve(name)), name);
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    // Tests hand one location to Trino, Hadoop and Unity Catalog, which do not agree on whether a URL is percent-encoded
    private static Path chooseRoot()
    {
        try {
            Path target = Files.createDirectories(Path.of("target")).toRealPath();
            if (target.toUri().getRawPath().equals(target + "/")) {
                return target;
            }
            Path temporary = Files.createTempDirectory("silt-tests").toRealPath();
            // For the silt script, which deletes these once the tests have passed
            Files.createSymbolicLink(target.resolve(temporary.getFileName()), temporary);
            return temporary;
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
