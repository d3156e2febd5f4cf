package dev.silt.testing.server;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;

import static java.util.Objects.requireNonNull;

/** Where things are in a built copy of the repository. */
public record Checkout(Path root)
{
    private static final String TRINO_VERSION = "483";

    /** The checkout named by the script, or by Maven for tests that run after packaging. */
    public static Checkout current()
    {
        return new Checkout(Path.of(requireNonNull(System.getProperty("silt.root"), "silt.root is not set")).toAbsolutePath());
    }

    public Path etc()
    {
        return root.resolve("etc");
    }

    /** A place under the folder that git ignores. */
    public Path state(String name)
    {
        return root.resolve(".silt").resolve(name);
    }

    /** Trino with the TPC-H plugin and Silt's plugin zip. */
    public Distribution distribution()
            throws IOException
    {
        try (DirectoryStream<Path> zips = Files.newDirectoryStream(root.resolve("plugin/target"), "silt-plugin-*.zip")) {
            return new Distribution(TRINO_VERSION, trinoHome(), ImmutableList.of(Iterables.getOnlyElement(zips)));
        }
    }

    Path cliJar()
    {
        return trinoHome().resolve("bin/trino-cli.jar");
    }

    private Path trinoHome()
    {
        return root.resolve("testing/target/trino");
    }
}
