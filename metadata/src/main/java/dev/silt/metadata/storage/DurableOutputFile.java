package dev.silt.metadata.storage;

import com.google.common.util.concurrent.Striped;
import io.airlift.log.Logger;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoOutputFile;
import io.trino.memory.context.AggregatedMemoryContext;

import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.SyncFailedException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.locks.Lock;

import static java.util.UUID.randomUUID;

/**
 * Writes under a hidden name, syncs, and then publishes. A hard link is the one local operation that is both atomic
 * and fails when the name is taken. A failure after the file has its name is a {@link SyncFailedException}.
 */
final class DurableOutputFile
        implements TrinoOutputFile
{
    private static final Logger log = Logger.get(DurableOutputFile.class);
    private static final int BUFFER_SIZE = 64 * 1024;
    private static final Striped<Lock> NEW_FOLDERS = Striped.lock(256);

    private final Location location;
    private final Path path;

    DurableOutputFile(Location location, Path path)
    {
        this.location = location;
        this.path = path;
    }

    @Override
    public Location location()
    {
        return location;
    }

    @Override
    public void createOrOverwrite(byte[] data)
            throws IOException
    {
        try (OutputStream output = open(true)) {
            output.write(data);
        }
    }

    @Override
    public void createExclusive(byte[] data)
            throws IOException
    {
        try (OutputStream output = open(false)) {
            output.write(data);
        }
    }

    @Override
    public OutputStream create(AggregatedMemoryContext memoryContext)
            throws IOException
    {
        return new BufferedOutputStream(open(false), BUFFER_SIZE);
    }

    private OutputStream open(boolean overwrite)
            throws IOException
    {
        createFolder(path.getParent());
        Path temporary = path.resolveSibling("." + randomUUID() + ".tmp");
        FileOutputStream file = new FileOutputStream(temporary.toFile());
        return new OutputStream()
        {
            private boolean intact = true;
            private boolean closed;

            @Override
            public void write(int value)
                    throws IOException
            {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length)
                    throws IOException
            {
                boolean wasIntact = intact;
                intact = false;
                file.write(bytes, offset, length);
                intact = wasIntact;
            }

            @Override
            public void close()
                    throws IOException
            {
                if (closed) {
                    return;
                }
                closed = true;
                try {
                    try (file) {
                        if (!intact) {
                            throw new IOException("Not published, since a write failed: " + location);
                        }
                        file.getChannel().force(true);
                    }
                    if (overwrite) {
                        Files.move(temporary, path, StandardCopyOption.ATOMIC_MOVE);
                    }
                    else {
                        Files.createLink(path, temporary);
                    }
                }
                finally {
                    deleteQuietly(temporary);
                }
                try {
                    sync(path.getParent());
                }
                catch (IOException e) {
                    throw (IOException) new SyncFailedException("Written, but not synced: " + location).initCause(e);
                }
            }
        };
    }

    private static void createFolder(Path folder)
            throws IOException
    {
        // Under a lock, so that no thread finds a folder that another has made and not yet synced
        Lock lock = NEW_FOLDERS.get(folder);
        lock.lock();
        try {
            if (Files.isDirectory(folder)) {
                return;
            }
        }
        finally {
            lock.unlock();
        }
        createFolder(folder.getParent());
        lock.lock();
        try {
            Files.createDirectories(folder);
            sync(folder.getParent());
        }
        finally {
            lock.unlock();
        }
    }

    private static void deleteQuietly(Path temporary)
    {
        try {
            Files.deleteIfExists(temporary);
        }
        catch (IOException e) {
            log.warn(e, "Cannot delete %s", temporary);
        }
    }

    private static void sync(Path folder)
            throws IOException
    {
        try (FileChannel channel = FileChannel.open(folder, StandardOpenOption.READ)) {
            channel.force(true);
        }
        catch (ClosedByInterruptException _) {
            // What has a name must reach the disk, cancelled or not
            Thread.interrupted();
            try {
                sync(folder);
            }
            finally {
                Thread.currentThread().interrupt();
            }
        }
    }
}
