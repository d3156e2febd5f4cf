package dev.silt.metadata.commit;

import com.google.common.io.ByteSource;
import com.google.common.io.FileBackedOutputStream;
import dev.silt.metadata.checkpoint.AddColumn;
import dev.silt.metadata.checkpoint.CheckpointFileWriter;
import io.trino.filesystem.TrinoOutputFile;
import org.apache.parquet.format.CompressionCodec;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;

/**
 * One file of a checkpoint, which storage sees only when it is complete.
 */
final class CheckpointOutput
        implements Closeable
{
    // A larger file waits on the local disk
    private static final int MAX_BUFFERED_BYTES = 32 * 1024 * 1024;

    private final FileBackedOutputStream buffer = new FileBackedOutputStream(MAX_BUFFERED_BYTES);
    private final CheckpointFileWriter writer;

    CheckpointOutput(AddColumn add, CheckpointFileWriter.Content content, CompressionCodec codec)
    {
        writer = new CheckpointFileWriter(buffer, add, content, codec);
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
        return buffer.asByteSource().size();
    }

    void publish(TrinoOutputFile file)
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
