package dev.silt.metadata.commit;

import dev.silt.metadata.checkpoint.AddColumn;
import dev.silt.metadata.checkpoint.CheckpointFileWriter;
import dev.silt.metadata.storage.SpooledFile;
import io.trino.filesystem.TrinoOutputFile;
import org.apache.parquet.format.CompressionCodec;

import java.io.Closeable;
import java.io.IOException;

/**
 * One file of a checkpoint, which storage sees only when it is complete.
 */
final class CheckpointOutput
        implements Closeable
{
    private final SpooledFile content = new SpooledFile();
    private final CheckpointFileWriter writer;

    CheckpointOutput(AddColumn add, CheckpointFileWriter.Content kind, CompressionCodec codec)
    {
        writer = new CheckpointFileWriter(content.output(), add, kind, codec);
    }

    CheckpointFileWriter writer()
    {
        return writer;
    }

    /**
     * Returns the size in bytes.
     */
    long finish()
            throws IOException
    {
        writer.finish();
        return content.size();
    }

    void publish(TrinoOutputFile file)
            throws IOException
    {
        content.publish(file);
    }

    @Override
    public void close()
            throws IOException
    {
        content.close();
    }
}
