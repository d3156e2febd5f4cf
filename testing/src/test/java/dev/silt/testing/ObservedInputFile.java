package dev.silt.testing;

import dev.silt.testing.ObservedFileSystem.Kind;
import dev.silt.testing.ObservedFileSystem.Request;
import io.airlift.slice.Slices;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoInput;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.TrinoInputStream;
import io.trino.filesystem.memory.MemoryInputFile;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;

/**
 * Opening a file counts as one request, however many ranges are then read.
 */
record ObservedInputFile(TrinoInputFile file, ObservedFileSystem observer, boolean lengthKnown, boolean timeKnown)
        implements TrinoInputFile
{
    @Override
    public TrinoInput newInput()
            throws IOException
    {
        observer.announce(Kind.READ, location());
        TrinoInput input = file.newInput();
        return new TrinoInput()
        {
            @Override
            public void readFully(long position, byte[] buffer, int offset, int length)
                    throws IOException
            {
                if (observer.listener().cutsShort(furtherRequest())) {
                    input.readFully(position, buffer, offset, length / 2);
                    throw new EOFException("Read %s of %s requested bytes: %s".formatted(length / 2, length, location()));
                }
                input.readFully(position, buffer, offset, length);
            }

            @Override
            public int readTail(byte[] buffer, int offset, int maxLength)
                    throws IOException
            {
                boolean cut = observer.listener().cutsShort(furtherRequest());
                int length = input.readTail(buffer, offset, maxLength);
                return cut ? length / 2 : length;
            }

            @Override
            public void close()
                    throws IOException
            {
                input.close();
            }
        };
    }

    @Override
    public TrinoInputStream newStream()
            throws IOException
    {
        Request request = observer.announce(Kind.READ, location());
        if (!observer.listener().cutsShort(request)) {
            return file.newStream();
        }
        try (InputStream whole = file.newStream()) {
            byte[] bytes = whole.readAllBytes();
            return new MemoryInputFile(location(), Slices.wrappedBuffer(bytes, 0, cutPoint(bytes))).newStream();
        }
    }

    // At the end of a line where there is one, since what is left of a commit is then well formed
    private static int cutPoint(byte[] bytes)
    {
        for (int end = bytes.length - 1; end > 0; end--) {
            if (bytes[end - 1] == '\n') {
                return end;
            }
        }
        return bytes.length / 2;
    }

    @Override
    public boolean exists()
            throws IOException
    {
        observer.announce(Kind.READ, location());
        return file.exists();
    }

    @Override
    public long length()
            throws IOException
    {
        if (!lengthKnown) {
            furtherRequest();
        }
        return file.length();
    }

    @Override
    public Instant lastModified()
            throws IOException
    {
        if (!timeKnown) {
            furtherRequest();
        }
        return file.lastModified();
    }

    @Override
    public Location location()
    {
        return file.location();
    }

    private Request furtherRequest()
            throws IOException
    {
        Request request = new Request(Kind.READ, location().path());
        observer.listener().during(request);
        return request;
    }
}
