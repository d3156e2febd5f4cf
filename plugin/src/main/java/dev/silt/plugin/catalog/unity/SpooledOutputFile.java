package dev.silt.plugin.catalog.unity;

import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoOutputFile;
import io.trino.memory.context.AggregatedMemoryContext;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.function.Supplier;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

/**
 * An upload keeps the credentials that it began with, and a slow query can write one file for longer than they last.
 * So the file is gathered in a temporary one, and uploaded when it is complete.
 *
 * @param target gives the file with fresh credentials
 */
record SpooledOutputFile(Location location, Supplier<TrinoOutputFile> target)
        implements TrinoOutputFile
{
    @Override
    public void createOrOverwrite(byte[] data)
            throws IOException
    {
        target.get().createOrOverwrite(data);
    }

    @Override
    public void createExclusive(byte[] data)
            throws IOException
    {
        target.get().createExclusive(data);
    }

    @Override
    public OutputStream create(AggregatedMemoryContext memoryContext)
            throws IOException
    {
        FileChannel spool = FileChannel.open(Files.createTempFile("silt-", ".upload"), READ, WRITE, DELETE_ON_CLOSE);
        return new BufferedOutputStream(Channels.newOutputStream(spool))
        {
            @Override
            public void close()
                    throws IOException
            {
                if (spool.isOpen()) {
                    try (spool) {
                        flush();
                        // Not closed after a failure, since closing would publish a part of the file
                        OutputStream upload = target.get().create(memoryContext);
                        Channels.newInputStream(spool.position(0)).transferTo(upload);
                        upload.close();
                    }
                }
            }
        };
    }
}
