package dev.silt.metadata.storage;

import com.google.common.io.ByteSource;
import com.google.common.io.FileBackedOutputStream;
import io.trino.filesystem.TrinoOutputFile;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;

/**
 * A file that storage sees only when it is complete.
 */
public final class SpooledFile
        implements Closeable
{
    // A larger file waits on the local disk
    private static final int MAX_BUFFERED_BYTES = 32 * 1024 * 1024;

    private final FileBackedOutputStream buffer = new FileBackedOutputStream(MAX_BUFFERED_BYTES);

    public OutputStream output()
    {
        return buffer;
    }

    public long size()
            throws IOException
    {
        return buffer.asByteSource().size();
    }

    public void publish(TrinoOutputFile file)
            throws IOException
    {
        ByteSource content = buffer.asByteSource();
        if (content.size() <= MAX_BUFFERED_BYTES) {
            file.createExclusive(content.read());
            return;
        }
        // Not closed after a failure, since closing would publish a part of the file
        OutputStream output = file.create();
        content.copyTo(output);
        output.close();
    }

    @Override
    public void close()
            throws IOException
    {
        buffer.reset();
    }
}
