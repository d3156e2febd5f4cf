package dev.silt.metadata.deletion;

import com.google.common.collect.ImmutableList;
import com.google.common.primitives.Bytes;
import dev.silt.metadata.Fuzzer;
import dev.silt.metadata.TestingTable;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.DeletionVectorDescriptor;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.metadata.storage.TableStore;
import io.trino.filesystem.Location;
import io.trino.filesystem.memory.MemoryFileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestVectorFuzzing
{
    private static final TableStore STORE = new TableStore(new MemoryFileSystem(), new TableRoot("memory:///t"), "example");
    // One of each kind of container
    private static final List<RoaringBitmap> SEEDS = ImmutableList.of(
            RoaringBitmap.bitmapOf(1, 9, 70_000, Integer.MAX_VALUE - 1),
            RoaringBitmap.or(RoaringBitmap.bitmapOfRange(5, 300_000), RoaringBitmap.bitmapOf(1, 500_000)),
            RoaringBitmap.bitmapOf(IntStream.range(0, 5000).map(row -> row * 3).toArray()));

    /**
     * Damage that a checksum would not stop, as in a vector inside the log.
     */
    @Test
    void bitmaps()
    {
        Fuzzer.run(20_000, fuzzer -> fuzzer.damage(BitmapFormat.write(fuzzer.pick(SEEDS))), bytes -> {
            RoaringBitmap positions;
            try {
                positions = BitmapFormat.read(ByteBuffer.wrap(bytes));
            }
            catch (MalformedException _) {
                return false;
            }
            Roaring64NavigableMap expected = new Roaring64NavigableMap();
            try {
                expected.deserializePortable(new DataInputStream(new ByteArrayInputStream(bytes, Integer.BYTES, bytes.length)));
            }
            catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            assertThat(positions.getLongCardinality()).isEqualTo(expected.getLongCardinality());
            long previous = -1;
            for (int position : positions.limit(1000)) {
                assertThat(position > previous && expected.contains(position)).isTrue();
                previous = position;
            }
            return true;
        });
    }

    @Test
    void descriptors(@TempDir Path folder)
    {
        TableStore store = new TestingTable(folder).store();
        RoaringBitmap positions = RoaringBitmap.bitmapOf(1, 9);
        List<Location> files = new ArrayList<>();
        DeletionVectorWriter writer = new DeletionVectorWriter(store, files::add);
        DeletionVectorDescriptor stored = writer.add(positions);
        writer.flush();
        String template = "{\"storageType\":\"%s\",\"pathOrInlineDv\":\"%s\",\"offset\":1,\"sizeInBytes\":" + stored.sizeInBytes() + ",\"cardinality\":2}";
        List<String> seeds = ImmutableList.of(
                template.formatted("u", stored.pathOrInlineDv()),
                template.formatted("p", files.getFirst()),
                template.formatted("i", Z85.encode(BitmapFormat.write(positions))));

        Fuzzer.run(10_000, fuzzer -> fuzzer.damageJson(fuzzer.pick(seeds)), text -> {
            DeletionVectorDescriptor vector;
            try {
                vector = DeletionVectorDescriptor.fromJson(ActionJson.parse("vector", text));
            }
            catch (MalformedException _) {
                return false;
            }
            return Fuzzer.accepts("file", () -> {
                RoaringBitmap read = DeletionVectors.read(store, vector, "data.parquet");
                assertThat(read.getLongCardinality()).isEqualTo(vector.cardinality());
                assertThat(vector.storageType().equals("i") || read.equals(positions)).isTrue();
            });
        });
    }

    @Test
    void twoBucketsOfTheSameRowsAreRefused()
    {
        byte[] single = BitmapFormat.write(RoaringBitmap.bitmapOf(1, 9));
        byte[] twice = Bytes.concat(single, Arrays.copyOfRange(single, Integer.BYTES + Long.BYTES, single.length));
        twice[Integer.BYTES] = 2;
        assertThatThrownBy(() -> DeletionVectors.read(STORE, new DeletionVectorDescriptor("i", Z85.encode(twice), OptionalInt.empty(), twice.length, 2), "data.parquet"))
                .hasMessageContainingAll("data.parquet", "not a valid bitmap");
    }
}
