package dev.silt.metadata.storage;

import io.trino.filesystem.FileEntry;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import jakarta.annotation.Nullable;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.Cleaner;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Set;

/**
 * The files below a local folder, in no order and a batch at a time. It enters no linked folder but the first.
 */
public final class LocalFileWalk
        implements FileIterator
{
    private static final Cleaner CLEANER = Cleaner.create();
    private static final int BATCH_SIZE = 1000;
    private static final String LINK_TAG = "links-to=";

    private final Path rootPath;
    private final Deque<Path> folders = new ArrayDeque<>();
    private final Deque<FileEntry> batch = new ArrayDeque<>();
    private Iterator<Path> children = Collections.emptyIterator();
    @Nullable
    private Cleaner.Cleanable openFolder;

    LocalFileWalk(Path rootPath, Path folder)
    {
        this.rootPath = rootPath;
        folders.push(folder);
    }

    @Override
    public boolean hasNext()
            throws IOException
    {
        while (batch.isEmpty() && (openFolder != null || !folders.isEmpty())) {
            try {
                readBatch();
            }
            catch (DirectoryIteratorException e) {
                throw e.getCause();
            }
            catch (NoSuchFileException _) {
                // Deleted since its folder was read
            }
        }
        return !batch.isEmpty();
    }

    @Override
    public FileEntry next()
            throws IOException
    {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        return batch.remove();
    }

    // The folder stays open from one batch to the next
    @SuppressWarnings("StreamResourceLeak")
    private void readBatch()
            throws IOException
    {
        if (openFolder == null) {
            DirectoryStream<Path> stream = Files.newDirectoryStream(folders.pop());
            // A caller may stop early, and has no way to say so
            openFolder = CLEANER.register(this, () -> close(stream));
            children = stream.iterator();
        }
        while (batch.size() < BATCH_SIZE && children.hasNext()) {
            visit(children.next());
        }
        if (!children.hasNext()) {
            openFolder.clean();
            openFolder = null;
        }
    }

    private void visit(Path path)
            throws IOException
    {
        BasicFileAttributes own = Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
        BasicFileAttributes target = own.isSymbolicLink() && Files.isRegularFile(path) ? Files.readAttributes(path, BasicFileAttributes.class) : own;
        if (own.isDirectory()) {
            folders.push(path);
        }
        else if (target.isRegularFile()) {
            batch.add(new FileEntry(Location.of("local:///" + rootPath.relativize(path)), target.size(), own.lastModifiedTime().toInstant(), Optional.empty(), linkTags(path, own)));
        }
    }

    /**
     * The names of the files that a symbolic link leads through and to.
     */
    public static List<String> linkedNames(FileEntry file)
    {
        return file.tags().stream().filter(tag -> tag.startsWith(LINK_TAG)).map(tag -> tag.substring(LINK_TAG.length())).toList();
    }

    private static Set<String> linkTags(Path path, BasicFileAttributes own)
            throws IOException
    {
        Set<String> tags = new HashSet<>();
        for (Path link = path; own.isSymbolicLink() && Files.isSymbolicLink(link); ) {
            link = link.resolveSibling(Files.readSymbolicLink(link));
            tags.add(LINK_TAG + link.getFileName());
        }
        return tags;
    }

    private static void close(DirectoryStream<Path> stream)
    {
        try {
            stream.close();
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
