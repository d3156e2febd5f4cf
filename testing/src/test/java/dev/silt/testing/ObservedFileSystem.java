package dev.silt.testing;

import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoInput;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.TrinoInputStream;
import io.trino.filesystem.TrinoOutputFile;
import io.trino.memory.context.AggregatedMemoryContext;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;

/**
 * Tells a listener of each storage request before it is made. The listener may count it, hold it up, or fail it.
 */
public record ObservedFileSystem(TrinoFileSystem delegate, Listener listener)
        implements TrinoFileSystem
{
    public enum Kind
    {
        LIST, READ, WRITE, DELETE,
    }

    /**
     * @param path for a listing from an offset, the folder and the offset
     */
    public record Request(Kind kind, String path)
    {
        @Override
        public String toString()
        {
            return kind + " " + path;
        }
    }

    public interface Listener
    {
        void before(Request request)
                throws IOException;

        /**
         * Called for writes only. Throwing here is a lost reply.
         */
        default void after(Request request)
                throws IOException
        {}
    }

    private Request announce(Kind kind, Location location)
            throws IOException
    {
        Request request = new Request(kind, location.path());
        listener.before(request);
        return request;
    }

    @Override
    public TrinoInputFile newInputFile(Location location)
    {
        return new ObservedInputFile(delegate.newInputFile(location), this);
    }

    @Override
    public TrinoInputFile newInputFile(Location location, long length)
    {
        return new ObservedInputFile(delegate.newInputFile(location, length), this);
    }

    @Override
    public TrinoInputFile newInputFile(Location location, long length, Instant lastModified)
    {
        return new ObservedInputFile(delegate.newInputFile(location, length, lastModified), this);
    }

    @Override
    public TrinoOutputFile newOutputFile(Location location)
    {
        return new ObservedOutputFile(delegate.newOutputFile(location), this);
    }

    @Override
    public void deleteFile(Location location)
            throws IOException
    {
        announce(Kind.DELETE, location);
        delegate.deleteFile(location);
    }

    @Override
    public void deleteDirectory(Location location)
            throws IOException
    {
        announce(Kind.DELETE, location);
        delegate.deleteDirectory(location);
    }

    @Override
    public FileIterator listFiles(Location location)
            throws IOException
    {
        announce(Kind.LIST, location);
        return delegate.listFiles(location);
    }

    @Override
    public FileIterator listFilesStartingFrom(Location location, String startingFrom)
            throws IOException
    {
        announce(Kind.LIST, location.appendSuffix("/" + startingFrom));
        return delegate.listFilesStartingFrom(location, startingFrom);
    }

    @Override
    public Optional<Boolean> directoryExists(Location location)
            throws IOException
    {
        announce(Kind.LIST, location);
        return delegate.directoryExists(location);
    }

    @Override
    public Set<Location> listDirectories(Location location)
            throws IOException
    {
        announce(Kind.LIST, location);
        return delegate.listDirectories(location);
    }

    // Silt relies on none of these, since object stores have none

    @Override
    public void renameFile(Location source, Location target)
    {
        throw new UnsupportedOperationException();
    }

    @Override
    public void createDirectory(Location location)
    {
        throw new UnsupportedOperationException();
    }

    @Override
    public void renameDirectory(Location source, Location target)
    {
        throw new UnsupportedOperationException();
    }

    @Override
    public Optional<Location> createTemporaryDirectory(Location targetPath, String temporaryPrefix, String relativePrefix)
    {
        throw new UnsupportedOperationException();
    }

    /**
     * Opening a file counts as one request, however many ranges are then read.
     */
    private record ObservedInputFile(TrinoInputFile file, ObservedFileSystem observer)
            implements TrinoInputFile
    {
        private TrinoInputFile announced()
                throws IOException
        {
            observer.announce(Kind.READ, location());
            return file;
        }

        @Override
        public TrinoInput newInput()
                throws IOException
        {
            return announced().newInput();
        }

        @Override
        public TrinoInputStream newStream()
                throws IOException
        {
            return announced().newStream();
        }

        @Override
        public boolean exists()
                throws IOException
        {
            return announced().exists();
        }

        @Override
        public long length()
                throws IOException
        {
            return file.length();
        }

        @Override
        public Instant lastModified()
                throws IOException
        {
            return file.lastModified();
        }

        @Override
        public Location location()
        {
            return file.location();
        }
    }

    private record ObservedOutputFile(TrinoOutputFile file, ObservedFileSystem observer)
            implements TrinoOutputFile
    {
        @Override
        public void createOrOverwrite(byte[] data)
                throws IOException
        {
            Request request = observer.announce(Kind.WRITE, location());
            file.createOrOverwrite(data);
            observer.listener().after(request);
        }

        @Override
        public void createExclusive(byte[] data)
                throws IOException
        {
            Request request = observer.announce(Kind.WRITE, location());
            file.createExclusive(data);
            observer.listener().after(request);
        }

        @Override
        public OutputStream create(AggregatedMemoryContext memoryContext)
                throws IOException
        {
            observer.announce(Kind.WRITE, location());
            return file.create(memoryContext);
        }

        @Override
        public Location location()
        {
            return file.location();
        }
    }
}
