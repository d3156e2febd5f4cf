package dev.silt.testing;

import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.TrinoOutputFile;

import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;

/**
 * Tells a listener of each storage request before it is made. The listener may count it, hold it up, or fail it, as {@link FaultInjector} does.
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
         * Called once a write or a delete has taken effect. Throwing here is a lost reply.
         */
        default void after(Request request)
                throws IOException
        {}

        /**
         * Called before each range that is read of an open file, and each look-up of a size or time that was not known.
         */
        default void during(Request request)
                throws IOException
        {}

        /**
         * Whether the transfer that was just announced ends early: a read in silence, as if the file did, and a write with a full disk.
         */
        default boolean cutsShort(Request request)
        {
            return false;
        }
    }

    Request announce(Kind kind, Location location)
            throws IOException
    {
        Request request = new Request(kind, location.path());
        listener.before(request);
        return request;
    }

    @Override
    public TrinoInputFile newInputFile(Location location)
    {
        return new ObservedInputFile(delegate.newInputFile(location), this, false, false);
    }

    @Override
    public TrinoInputFile newInputFile(Location location, long length)
    {
        return new ObservedInputFile(delegate.newInputFile(location, length), this, true, false);
    }

    @Override
    public TrinoInputFile newInputFile(Location location, long length, Instant lastModified)
    {
        return new ObservedInputFile(delegate.newInputFile(location, length, lastModified), this, true, true);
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
        Request request = announce(Kind.DELETE, location);
        delegate.deleteFile(location);
        listener.after(request);
    }

    @Override
    public void deleteDirectory(Location location)
            throws IOException
    {
        Request request = announce(Kind.DELETE, location);
        delegate.deleteDirectory(location);
        listener.after(request);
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
}
