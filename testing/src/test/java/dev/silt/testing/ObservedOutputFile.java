package dev.silt.testing;

import dev.silt.testing.ObservedFileSystem.Kind;
import dev.silt.testing.ObservedFileSystem.Request;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoOutputFile;
import io.trino.memory.context.AggregatedMemoryContext;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;

record ObservedOutputFile(TrinoOutputFile file, ObservedFileSystem observer)
        implements TrinoOutputFile
{
    @Override
    public void createOrOverwrite(byte[] data)
            throws IOException
    {
        Request request = announceWhole();
        file.createOrOverwrite(data);
        observer.listener().after(request);
    }

    @Override
    public void createExclusive(byte[] data)
            throws IOException
    {
        Request request = announceWhole();
        file.createExclusive(data);
        observer.listener().after(request);
    }

    private Request announceWhole()
            throws IOException
    {
        Request request = observer.announce(Kind.WRITE, location());
        if (observer.listener().cutsShort(request)) {
            throw diskFull();
        }
        return request;
    }

    @Override
    public OutputStream create(AggregatedMemoryContext memoryContext)
            throws IOException
    {
        Request request = observer.announce(Kind.WRITE, location());
        boolean cut = observer.listener().cutsShort(request);
        return new FilterOutputStream(file.create(memoryContext))
        {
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
                out.write(bytes, offset, cut ? length / 2 : length);
                if (cut) {
                    throw diskFull();
                }
            }

            @Override
            public void close()
                    throws IOException
            {
                if (!closed) {
                    closed = true;
                    out.close();
                    observer.listener().after(request);
                }
            }
        };
    }

    private static IOException diskFull()
    {
        return new IOException("No space left on device (injected)");
    }

    @Override
    public Location location()
    {
        return file.location();
    }
}
