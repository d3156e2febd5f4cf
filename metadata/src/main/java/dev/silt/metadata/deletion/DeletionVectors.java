package dev.silt.metadata.deletion;

import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.action.DeletionVectorDescriptor;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.storage.TableStore;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoInput;
import io.trino.filesystem.TrinoInputFile;
import org.roaringbitmap.RoaringBitmap;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.UUID;
import java.util.zip.CRC32;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_BAD_DATA;
import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_TABLE;

/**
 * Finds and reads deletion vectors, wherever they are stored.
 */
public final class DeletionVectors
{
    static final int FORMAT_VERSION = 1;

    private static final int UUID_LENGTH = 20;
    // A larger size is checked against the file before memory is taken for it
    private static final int MAX_TRUSTED_SIZE = 1024 * 1024;
    // Twice a bit for each row that a file may have
    private static final int MAX_SIZE = 512 * 1024 * 1024;

    private DeletionVectors() {}

    /**
     * The deleted positions of a file; none if it has no vector.
     */
    public static RoaringBitmap read(TableStore store, DataFile file)
    {
        return file.deletionVector().map(vector -> read(store, vector, file.path())).orElseGet(RoaringBitmap::new);
    }

    /**
     * The positions in a vector.
     *
     * @param owner names the data file in errors
     */
    public static RoaringBitmap read(TableStore store, DeletionVectorDescriptor vector, String owner)
    {
        Optional<Location> location = Optional.empty();
        try {
            if (vector.storageType().equals(DeletionVectorDescriptor.ABSOLUTE)) {
                // The store's own error for a bad path would not name the data file
                var _ = store.root().resolve(vector.pathOrInlineDv());
            }
            location = location(store, vector);
            RoaringBitmap positions = BitmapFormat.read(location.isPresent() ? readStored(store, location.get(), vector) : ByteBuffer.wrap(Z85.decode(vector.pathOrInlineDv())));
            if (positions.getLongCardinality() != vector.cardinality()) {
                throw new MalformedException("the deletion vector has %s rows, but the log says %s".formatted(positions.getLongCardinality(), vector.cardinality()));
            }
            return positions;
        }
        catch (IOException | MalformedException | IllegalArgumentException | IllegalStateException e) {
            if (location.isEmpty()) {
                throw store.error(DELTA_LAKE_INVALID_TABLE, "the log entry of file %s is corrupt: %s".formatted(owner, e.getMessage()), e);
            }
            throw store.readError(DELTA_LAKE_BAD_DATA, location.get(), e);
        }
    }

    /**
     * Empty for a vector that is stored in the log.
     */
    public static Optional<Location> location(TableStore store, DeletionVectorDescriptor vector)
    {
        String path = vector.pathOrInlineDv();
        return switch (vector.storageType()) {
            case DeletionVectorDescriptor.INLINE -> Optional.empty();
            case DeletionVectorDescriptor.ABSOLUTE -> Optional.of(store.resolve(path));
            case DeletionVectorDescriptor.RELATIVE -> {
                int prefixLength = path.length() - UUID_LENGTH;
                if (prefixLength < 0) {
                    throw new MalformedException("the name of its deletion vector is too short");
                }
                ByteBuffer id = ByteBuffer.wrap(Arrays.copyOf(Z85.decode(path.substring(prefixLength)), 2 * Long.BYTES));
                String name = fileName(new UUID(id.getLong(), id.getLong()));
                yield Optional.of(store.root().child(prefixLength == 0 ? name : path.substring(0, prefixLength) + "/" + name));
            }
            default -> throw new MalformedException("its deletion vector has the unknown storage type " + vector.storageType());
        };
    }

    static String fileName(UUID id)
    {
        return "deletion_vector_" + id + ".bin";
    }

    static int checksum(ByteBuffer data)
    {
        CRC32 checksum = new CRC32();
        checksum.update(data.duplicate());
        return (int) checksum.getValue();
    }

    private static ByteBuffer readStored(TableStore store, Location location, DeletionVectorDescriptor vector)
            throws IOException
    {
        // The first byte of a file is its version, so no vector starts before the second
        int offset = Math.max(vector.offset().orElse(0), 1);
        int size = vector.sizeInBytes();
        long length = size + 2L * Integer.BYTES;
        TrinoInputFile file = store.fileSystem().newInputFile(location);
        if (size > MAX_TRUSTED_SIZE && offset + length > Math.min(file.length(), Integer.MAX_VALUE)) {
            throw new MalformedException("it is too short for a deletion vector of %s bytes".formatted(size));
        }
        try (TrinoInput input = file.newInput()) {
            if (size > MAX_TRUSTED_SIZE && (size > MAX_SIZE || input.readFully(offset, Integer.BYTES).toByteBuffer().getInt() != size)) {
                throw new MalformedException("it has no deletion vector of %s bytes at offset %s".formatted(size, offset));
            }
            ByteBuffer entry = input.readFully(offset, (int) length).toByteBuffer().slice();
            ByteBuffer data = entry.slice(Integer.BYTES, size);
            if (entry.getInt(0) != size || entry.getInt(Integer.BYTES + size) != checksum(data)) {
                throw new MalformedException("the deletion vector at offset %s fails its checksum".formatted(offset));
            }
            return data;
        }
    }
}
