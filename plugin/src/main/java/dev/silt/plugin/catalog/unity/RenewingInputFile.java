package dev.silt.plugin.catalog.unity;

import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoInput;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.TrinoInputStream;
import io.trino.spi.metrics.Metrics;
import jakarta.annotation.Nullable;

import java.io.IOException;
import java.time.Instant;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * A file that is opened again whenever its credentials are renewed, since a slow query can hold it for longer than they last.
 */
final class RenewingInputFile
        implements TrinoInputFile
{
    private final Location location;
    private final Supplier<TrinoFileSystem> fileSystem;
    private final Function<TrinoFileSystem, TrinoInputFile> opener;
    @Nullable
    private TrinoFileSystem openedWith;
    @Nullable
    private TrinoInputFile file;

    /**
     * @param fileSystem gives the same object for as long as the credentials are the same
     */
    RenewingInputFile(Location location, Supplier<TrinoFileSystem> fileSystem, Function<TrinoFileSystem, TrinoInputFile> opener)
    {
        this.location = location;
        this.fileSystem = fileSystem;
        this.opener = opener;
    }

    @Override
    public TrinoInput newInput()
            throws IOException
    {
        return new Input();
    }

    @Override
    public TrinoInputStream newStream()
            throws IOException
    {
        return new Sequence();
    }

    @Override
    public long length()
            throws IOException
    {
        return current().length();
    }

    @Override
    public Instant lastModified()
            throws IOException
    {
        return current().lastModified();
    }

    @Override
    public boolean exists()
            throws IOException
    {
        return current().exists();
    }

    @Override
    public Location location()
    {
        return location;
    }

    @Override
    public String toString()
    {
        return location.toString();
    }

    private synchronized TrinoInputFile current()
    {
        TrinoFileSystem fresh = fileSystem.get();
        if (!fresh.equals(openedWith)) {
            file = opener.apply(fresh);
            openedWith = fresh;
        }
        return file;
    }

    private final class Input
            implements TrinoInput
    {
        private TrinoInputFile source = current();
        private TrinoInput input;
        private Metrics earlier = Metrics.EMPTY;

        Input()
                throws IOException
        {
            input = source.newInput();
        }

        @Override
        public synchronized void readFully(long position, byte[] buffer, int offset, int length)
                throws IOException
        {
            fresh().readFully(position, buffer, offset, length);
        }

        @Override
        public synchronized int readTail(byte[] buffer, int offset, int maxLength)
                throws IOException
        {
            return fresh().readTail(buffer, offset, maxLength);
        }

        @Override
        public synchronized Metrics getMetrics()
        {
            return earlier.mergeWith(input.getMetrics());
        }

        @Override
        public synchronized void close()
                throws IOException
        {
            input.close();
        }

        private TrinoInput fresh()
                throws IOException
        {
            TrinoInputFile fresh = current();
            if (!fresh.equals(source)) {
                earlier = getMetrics();
                input.close();
                input = fresh.newInput();
                source = fresh;
            }
            return input;
        }
    }

    private final class Sequence
            extends TrinoInputStream
    {
        private TrinoInputFile source = current();
        private TrinoInputStream stream;

        Sequence()
                throws IOException
        {
            stream = source.newStream();
        }

        @Override
        public int read()
                throws IOException
        {
            return fresh().read();
        }

        @Override
        public int read(byte[] buffer, int offset, int length)
                throws IOException
        {
            return fresh().read(buffer, offset, length);
        }

        @Override
        public long skip(long count)
                throws IOException
        {
            return fresh().skip(count);
        }

        @Override
        public long getPosition()
                throws IOException
        {
            return stream.getPosition();
        }

        @Override
        public void seek(long position)
                throws IOException
        {
            fresh().seek(position);
        }

        @Override
        public void close()
                throws IOException
        {
            stream.close();
        }

        private TrinoInputStream fresh()
                throws IOException
        {
            TrinoInputFile fresh = current();
            if (!fresh.equals(source)) {
                long position = stream.getPosition();
                stream.close();
                // S3 refuses a range that starts at the end, so the last byte is read again
                stream = fresh.newStream();
                if (position > 0) {
                    stream.seek(position - 1);
                    var _ = stream.read();
                }
                source = fresh;
            }
            return stream;
        }
    }
}
