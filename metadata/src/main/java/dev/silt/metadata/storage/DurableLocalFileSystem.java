package dev.silt.metadata.storage;

import com.google.common.collect.ImmutableSet;
import io.trino.filesystem.FileEntry;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoOutputFile;
import io.trino.filesystem.local.LocalFileSystem;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Comparator.comparing;

/**
 * A local disk that behaves like an object store: a file appears whole or not at all, is on disk once it is closed,
 * and a listing from an offset does not look at the files before it.
 */
public final class DurableLocalFileSystem
        extends LocalFileSystem
{
    private final Path rootPath;

    public DurableLocalFileSystem(Path rootPath)
    {
        super(rootPath);
        this.rootPath = rootPath;
    }

    @Override
    public TrinoOutputFile newOutputFile(Location location)
    {
        return new DurableOutputFile(location, toFilePath(location));
    }

    /**
     * In no order, and in memory that does not grow with the number of files.
     */
    @Override
    public FileIterator listFiles(Location location)
            throws IOException
    {
        return directoryExists(location).orElseThrow() ? new LocalFileWalk(rootPath, rootPath.resolve(location.path()).normalize()) : super.listFiles(location);
    }

    /**
     * Whether a file is one that is still being written, or that a crash left behind.
     */
    public static boolean isTemporary(String name)
    {
        return name.endsWith(".tmp") && name.matches("\\.[-0-9a-f]{36}\\.tmp");
    }

    /**
     * Also those that are symbolic links.
     */
    @Override
    public Set<Location> listDirectories(Location location)
            throws IOException
    {
        if (!directoryExists(location).orElseThrow()) {
            return super.listDirectories(location);
        }
        try (Stream<Path> children = Files.list(rootPath.resolve(location.path()))) {
            return children.filter(Files::isDirectory).map(child -> location.appendPath(child.getFileName() + "/")).collect(toImmutableSet());
        }
    }

    /**
     * Tags each entry with its inode's change time, which no copy of the file can preserve.
     */
    @Override
    public FileIterator listFilesStartingFrom(Location location, String startingFrom)
            throws IOException
    {
        if (!directoryExists(location).orElseThrow()) {
            return FileIterator.empty();
        }
        List<FileEntry> entries = new ArrayList<>();
        list(rootPath.resolve(location.path()), location, startingFrom, entries);
        entries.sort(comparing(entry -> entry.location().path()));
        Iterator<FileEntry> iterator = entries.iterator();
        return new FileIterator()
        {
            @Override
            public boolean hasNext()
            {
                return iterator.hasNext();
            }

            @Override
            public FileEntry next()
            {
                return iterator.next();
            }
        };
    }

    private static void list(Path folder, Location location, String startingFrom, List<FileEntry> entries)
            throws IOException
    {
        try (DirectoryStream<Path> children = Files.newDirectoryStream(folder)) {
            for (Path child : children) {
                String name = child.getFileName().toString();
                if (name.compareTo(startingFrom) >= 0) {
                    add(child, location.appendPath(name), entries);
                }
            }
        }
    }

    private static void add(Path path, Location location, List<FileEntry> entries)
            throws IOException
    {
        try {
            Map<String, Object> attributes = Files.readAttributes(path, "unix:isDirectory,size,lastModifiedTime,ctime,nlink");
            if ((boolean) attributes.get("isDirectory")) {
                list(path, location, "", entries);
                return;
            }
            // A second link is the writer's temporary name, whose removal will move the change time
            Set<String> tags = (int) attributes.get("nlink") == 1 ? ImmutableSet.of("changed=" + attributes.get("ctime")) : ImmutableSet.of();
            entries.add(new FileEntry(location, (long) attributes.get("size"), ((FileTime) attributes.get("lastModifiedTime")).toInstant(), Optional.empty(), tags));
        }
        catch (NoSuchFileException _) {
            // Deleted since the folder was read
        }
    }
}
