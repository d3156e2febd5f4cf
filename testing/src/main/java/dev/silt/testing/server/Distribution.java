package dev.silt.testing.server;

import com.google.common.collect.ImmutableList;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a Trino server is made of.
 *
 * @param home the folder that holds {@code lib} and {@code plugin}
 * @param pluginZips plugins to install besides those in {@code home}
 */
public record Distribution(String version, Path home, List<Path> pluginZips)
{
    public Distribution
    {
        pluginZips = ImmutableList.copyOf(pluginZips);
    }

    /** Makes {@code folder} a server's plugin directory. */
    void installPlugins(Path folder)
            throws IOException
    {
        Folders.recreate(folder);
        for (Path zip : pluginZips) {
            try (FileSystem archive = FileSystems.newFileSystem(zip); Stream<Path> entries = Files.walk(archive.getPath("/"))) {
                for (Path entry : entries.filter(Files::isRegularFile).toList()) {
                    Path file = folder.resolve(entry.getRoot().relativize(entry).toString());
                    Files.createDirectories(file.getParent());
                    Files.copy(entry, file);
                }
            }
        }
        try (DirectoryStream<Path> plugins = Files.newDirectoryStream(home.resolve("plugin"))) {
            for (Path plugin : plugins) {
                Files.createSymbolicLink(folder.resolve(plugin.getFileName()), plugin);
            }
        }
    }
}
