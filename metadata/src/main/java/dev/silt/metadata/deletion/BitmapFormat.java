package dev.silt.metadata.deletion;

import dev.silt.metadata.error.MalformedException;
import org.roaringbitmap.ContainerPointer;
import org.roaringbitmap.InvalidRoaringFormat;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.RunContainer;

import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The bytes of a deletion vector. The format has 64-bit positions; we take those below 2^31.
 */
public final class BitmapFormat
{
    private static final int PORTABLE_MAGIC = 1681511377;
    // What Spark wrote before the protocol settled on the portable format
    private static final int NATIVE_MAGIC = 1681511376;

    private BitmapFormat() {}

    public static byte[] write(RoaringBitmap positions)
    {
        // A copy, since another thread may be reading the positions for the change feed
        RoaringBitmap compact = positions.clone();
        compact.runOptimize();
        ByteBuffer buffer = ByteBuffer.allocate(Integer.BYTES + Long.BYTES + Integer.BYTES + compact.serializedSizeInBytes()).order(ByteOrder.LITTLE_ENDIAN);
        compact.serialize(buffer.putInt(PORTABLE_MAGIC).putLong(1).putInt(0));
        return buffer.array();
    }

    /**
     * Ignores trailing bytes, since older Trino versions padded their vectors.
     */
    public static RoaringBitmap read(ByteBuffer bytes)
    {
        try {
            ByteBuffer buffer = bytes.slice();
            buffer.order(buffer.getInt(0) == NATIVE_MAGIC ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
            int magic = buffer.getInt();
            if (magic != PORTABLE_MAGIC && magic != NATIVE_MAGIC) {
                throw new MalformedException("the deletion vector has the unknown format " + magic);
            }
            RoaringBitmap result = new RoaringBitmap();
            long buckets = magic == PORTABLE_MAGIC ? buffer.getLong() : buffer.getInt();
            for (long i = 0; i < buckets; i++) {
                int keyOrSize = buffer.getInt();
                RoaringBitmap bucket = new RoaringBitmap();
                bucket.deserialize(buffer);
                buffer.position(buffer.position() + bucket.serializedSizeInBytes());
                if (!bucket.validate() || hasOverlongRun(bucket)) {
                    throw new MalformedException("the deletion vector is not a valid bitmap");
                }
                if (bucket.isEmpty()) {
                    continue;
                }
                if ((magic == PORTABLE_MAGIC ? keyOrSize : i) != 0 || bucket.last() < 0) {
                    throw new MalformedException("the deletion vector names a row past the limit of %s rows in a file".formatted(Integer.MAX_VALUE));
                }
                if (!result.isEmpty()) {
                    throw new MalformedException("the deletion vector is not a valid bitmap");
                }
                result = bucket;
            }
            return result;
        }
        catch (IOException | BufferUnderflowException | IndexOutOfBoundsException | IllegalArgumentException | NegativeArraySizeException | InvalidRoaringFormat e) {
            throw new MalformedException("the deletion vector is not a valid bitmap", e);
        }
    }

    // The library's own check lets a run go on past the end of its container
    private static boolean hasOverlongRun(RoaringBitmap bitmap)
    {
        for (ContainerPointer pointer = bitmap.getContainerPointer(); pointer.getContainer() != null; pointer.advance()) {
            if (pointer.getContainer() instanceof RunContainer runs && runs.last() > Character.MAX_VALUE) {
                return true;
            }
        }
        return false;
    }
}
