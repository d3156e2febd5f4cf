package dev.silt.testing.benchmark;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.roaringbitmap.RoaringBitmap;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.zip.CRC32;

/** Writes a file that holds one deletion vector, as "Deletion Vector Format" in the Delta protocol lays it out. */
final class VectorFile
{
    private static final int MAGIC = 1681511377;
    private static final String Z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";

    private VectorFile() {}

    /** Returns the vector's descriptor. */
    static ObjectNode write(Path table, UUID id, RoaringBitmap positions)
            throws IOException
    {
        ByteBuffer vector = ByteBuffer.allocate(16 + positions.serializedSizeInBytes()).order(ByteOrder.LITTLE_ENDIAN);
        // One bucket, for the positions whose upper half is zero
        vector.putInt(MAGIC).putLong(1).putInt(0);
        positions.serialize(vector);
        CRC32 checksum = new CRC32();
        checksum.update(vector.array());

        ByteBuffer file = ByteBuffer.allocate(9 + vector.capacity()).put((byte) 1).putInt(vector.capacity()).put(vector.array()).putInt((int) checksum.getValue());
        Files.write(table.resolve("deletion_vector_%s.bin".formatted(id)), file.array());
        return JsonNodeFactory.instance.objectNode()
                .put("storageType", "u")
                .put("pathOrInlineDv", z85(id))
                .put("offset", 1)
                .put("sizeInBytes", vector.capacity())
                .put("cardinality", positions.getLongCardinality());
    }

    private static String z85(UUID id)
    {
        ByteBuffer bytes = ByteBuffer.allocate(16).putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits()).flip();
        StringBuilder text = new StringBuilder();
        while (bytes.hasRemaining()) {
            long word = Integer.toUnsignedLong(bytes.getInt());
            for (long divisor = 85L * 85 * 85 * 85; divisor > 0; divisor /= 85) {
                text.append(Z85.charAt((int) (word / divisor % 85)));
            }
        }
        return text.toString();
    }
}
