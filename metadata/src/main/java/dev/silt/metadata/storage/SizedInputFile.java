package dev.silt.metadata.storage;

import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoInput;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.TrinoInputStream;

import java.io.IOException;
import java.time.Instant;

/**
 * A file of known length whose streams fail if they end before it. A commit that is cut at the end of a line would otherwise read as a smaller one.
 */
public record SizedInputFile(TrinoInputFile file)
        implements TrinoInputFile
{
    @Override
    public TrinoInputStream newStream()
            throws IOException
    {
        long length = length();
        TrinoInputStream stream = file.newStream();
        return new TrinoInputStream()
        {
            @Override
            public int read()
                    throws IOException
            {
                return checked(stream.read());
            }

            @Override
            public int read(byte[] buffer, int offset, int count)
                    throws IOException
            {
                return checked(stream.read(buffer, offset, count));
            }

            private int checked(int result)
                    throws IOException
            {
                if (result < 0 && getPosition() < length) {
                    throw new IOException("the read ended after %s of %s bytes".formatted(getPosition(), length));
                }
                return result;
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
                stream.seek(position);
            }

            @Override
            public void close()
                    throws IOException
            {
                stream.close();
            }
        };
    }

    @Override
    public TrinoInput newInput()
            throws IOException
    {
        return file.newInput();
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
    public boolean exists()
            throws IOException
    {
        return file.exists();
    }

    @Override
    public Location location()
    {
        return file.location();
    }
}
