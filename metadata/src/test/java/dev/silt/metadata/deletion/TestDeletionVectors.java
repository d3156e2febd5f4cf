package dev.silt.metadata.deletion;

import dev.silt.metadata.TestingTable;
import dev.silt.metadata.action.DeletionVectorDescriptor;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.metadata.storage.TableStore;
import io.trino.filesystem.Location;
import io.trino.filesystem.memory.MemoryFileSystem;
import io.trino.spi.TrinoException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;

import static com.google.common.collect.Iterables.getOnlyElement;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestDeletionVectors
{
    @TempDir
    private Path folder;

    @Test
    void readsTheProtocolsExamples()
    {
        assertThat(read(new DeletionVectorDescriptor("i", "wi5b=000010000siXQKl0rr91000f55c8Xg0@@D72lkbi5=-{L", OptionalInt.empty(), 40, 6))).containsExactly(3, 4, 7, 11, 18, 29);
        TableStore store = new TableStore(new MemoryFileSystem(), new TableRoot("s3://mytable/"));
        assertThat(DeletionVectors.location(store, new DeletionVectorDescriptor("u", "ab^-aqEH.-t@S}K{vb[*k^", OptionalInt.of(4), 40, 6)).orElseThrow())
                .hasToString("s3://mytable/ab/deletion_vector_d2c639aa-8816-431a-aaf6-d3fe2512ff61.bin");
    }

    @Test
    void packsVectorsIntoOneFileThatReadsByEitherKindOfPath()
    {
        List<Location> created = new ArrayList<>();
        DeletionVectorWriter writer = new DeletionVectorWriter(new TestingTable(folder).store(), created::add);
        RoaringBitmap run = RoaringBitmap.bitmapOfRange(5, 200_000);
        DeletionVectorDescriptor first = writer.add(RoaringBitmap.bitmapOf(0, 70_000, Integer.MAX_VALUE - 1));
        DeletionVectorDescriptor second = writer.add(run);
        writer.flush();

        assertThat(read(first)).containsExactly(0, 70_000, Integer.MAX_VALUE - 1);
        assertThat(read(second)).isEqualTo(run);
        assertThat(second.sizeInBytes()).isLessThan(100);
        assertThat(read(new DeletionVectorDescriptor("p", getOnlyElement(created).toString(), second.offset(), second.sizeInBytes(), second.cardinality()))).isEqualTo(run);
    }

    @Test
    void acceptsPadding()
    {
        assertThat(read(new DeletionVectorDescriptor("i", Z85.encode(Arrays.copyOf(BitmapFormat.write(RoaringBitmap.bitmapOf(1, 9)), 64)), OptionalInt.empty(), 64, 2))).containsExactly(1, 9);
    }

    @Test
    void readsTheShortLastGroupOfRustWriters()
    {
        String fullGroups = Z85.encode(BitmapFormat.write(RoaringBitmap.bitmapOf(3)));
        assertThat(read(new DeletionVectorDescriptor("i", fullGroups + "##093", OptionalInt.empty(), 34, 1))).containsExactly(3);
        for (String invalid : List.of("%%%%%", "##$$$", "#####")) {
            assertThatThrownBy(() -> read(new DeletionVectorDescriptor("i", fullGroups + invalid, OptionalInt.empty(), 34, 1))).hasMessageContainingAll("data.parquet", "not valid Z85");
        }
    }

    @Test
    void anyDamageIsAnErrorThatNamesTheFile()
            throws IOException
    {
        DeletionVectorWriter writer = new DeletionVectorWriter(new TestingTable(folder).store(), _ -> {});
        DeletionVectorDescriptor vector = writer.add(RoaringBitmap.bitmapOf(1, 9));
        writer.flush();
        Path file = folder.toFile().listFiles()[0].toPath();
        byte[] bytes = Files.readAllBytes(file);
        for (int i = 1; i < bytes.length; i++) {
            byte[] flipped = bytes.clone();
            flipped[i] ^= 0x40;
            for (byte[] damaged : List.of(flipped, Arrays.copyOf(bytes, i))) {
                Files.write(file, damaged);
                assertThatThrownBy(() -> read(vector)).isInstanceOf(TrinoException.class).hasMessageContainingAll("example", file.toString());
            }
        }
        assertThatThrownBy(() -> read(new DeletionVectorDescriptor("u", vector.pathOrInlineDv(), vector.offset(), Integer.MAX_VALUE, 2))).hasMessageContaining("too short");
        Files.delete(file);
        assertThatThrownBy(() -> read(vector)).hasMessageContaining(file + " is missing");
    }

    private RoaringBitmap read(DeletionVectorDescriptor vector)
    {
        return DeletionVectors.read(new TestingTable(folder).store(), vector, "data.parquet");
    }
}
