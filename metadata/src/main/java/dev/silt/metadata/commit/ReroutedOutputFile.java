package dev.silt.metadata.commit;

import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoOutputFile;
import io.trino.memory.context.AggregatedMemoryContext;

import java.io.IOException;
import java.io.OutputStream;

/**
 * A file whose exclusive creation goes another way than the store's own.
 */
record ReroutedOutputFile(TrinoOutputFile file, ExclusiveCreate route)
        implements TrinoOutputFile
{
    interface ExclusiveCreate
    {
        void apply(TrinoOutputFile file, byte[] data)
                throws IOException;
    }

    @Override
    public void createExclusive(byte[] data)
            throws IOException
    {
        route.apply(file, data);
    }

    @Override
    public void createOrOverwrite(byte[] data)
            throws IOException
    {
        file.createOrOverwrite(data);
    }

    @Override
    public OutputStream create(AggregatedMemoryContext memory)
            throws IOException
    {
        return file.create(memory);
    }

    @Override
    public Location location()
    {
        return file.location();
    }
}
