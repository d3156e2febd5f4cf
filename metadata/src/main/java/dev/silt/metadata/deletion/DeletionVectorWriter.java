package dev.silt.metadata.deletion;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import dev.silt.metadata.action.DeletionVectorDescriptor;
import dev.silt.metadata.storage.TableStore;
import io.trino.filesystem.Location;
import org.roaringbitmap.RoaringBitmap;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.function.Consumer;

import static java.util.UUID.randomUUID;

/**
 * Packs the vectors of many data files into few files. A descriptor is good once {@link #flush} has returned.
 */
public final class DeletionVectorWriter
{
    private static final int TARGET_FILE_SIZE = 16 * 1024 * 1024;

    private final TableStore store;
    private final Consumer<Location> onCreate;
    private final ByteArrayOutputStream content = new ByteArrayOutputStream();
    private UUID id = randomUUID();

    /**
     * @param onCreate hears of each file before it is written, so that a failed write can remove it
     */
    public DeletionVectorWriter(TableStore store, Consumer<Location> onCreate)
    {
        this.store = store;
        this.onCreate = onCreate;
    }

    public DeletionVectorDescriptor add(RoaringBitmap positions)
    {
        if (content.size() >= TARGET_FILE_SIZE) {
            flush();
        }
        if (content.size() == 0) {
            content.write(DeletionVectors.FORMAT_VERSION);
        }
        int offset = content.size();
        byte[] data = BitmapFormat.write(positions);
        content.writeBytes(Ints.toByteArray(data.length));
        content.writeBytes(data);
        content.writeBytes(Ints.toByteArray(DeletionVectors.checksum(ByteBuffer.wrap(data))));
        String name = Z85.encode(Bytes.concat(Longs.toByteArray(id.getMostSignificantBits()), Longs.toByteArray(id.getLeastSignificantBits())));
        return new DeletionVectorDescriptor(DeletionVectorDescriptor.RELATIVE, name, OptionalInt.of(offset), data.length, positions.getLongCardinality());
    }

    public void flush()
    {
        if (content.size() == 0) {
            return;
        }
        Location location = store.root().child(DeletionVectors.fileName(id));
        onCreate.accept(location);
        try {
            store.fileSystem().newOutputFile(location).createOrOverwrite(content.toByteArray());
        }
        catch (IOException e) {
            throw store.storageError("write " + location, e);
        }
        content.reset();
        id = randomUUID();
    }
}
