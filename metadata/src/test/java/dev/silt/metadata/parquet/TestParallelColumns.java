package dev.silt.metadata.parquet;

import dev.silt.metadata.schema.Field;
import io.airlift.units.DataSize;
import io.trino.filesystem.Location;
import io.trino.filesystem.memory.MemoryInputFile;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.metadata.ColumnChunkMetadata;
import io.trino.parquet.writer.ParquetWriter;
import io.trino.parquet.writer.ParquetWriterOptions;
import io.trino.spi.Page;
import io.trino.spi.PageBuilder;
import io.trino.spi.block.Block;
import io.trino.spi.block.RowBlock;
import org.apache.parquet.format.CompressionCodec;
import org.junit.jupiter.api.Test;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.Set;

import static io.airlift.slice.Slices.utf8Slice;
import static io.airlift.slice.Slices.wrappedBuffer;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TypeUtils.writeNativeValue;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static org.assertj.core.api.Assertions.assertThat;

final class TestParallelColumns
{
    private static final List<Field> FIELDS = List.of(Field.of("number", "long"), Field.of("text", "string"), Field.of("nested", Field.STRUCT, Field.of("number", "long")));
    private static final int ROW_GROUP_BYTES = 200_000;

    @Test
    void writesTheSameBytesAsOneThread()
            throws IOException
    {
        // Row groups end in the middle of a page, and the file has none or several
        ParquetWriterOptions options = ParquetWriterOptions.builder().setMaxPageValueCount(500).setMaxRowGroupRowCount(2345).setBloomFilterColumns(Set.of("number")).build();
        for (int pages : List.of(0, 1, 100)) {
            assertThat(write(options, pages, true).toByteArray()).isEqualTo(write(options, pages, false).toByteArray());
        }
    }

    @Test
    void rowGroupsKeepTheirSize()
            throws IOException
    {
        byte[] bytes = write(ParquetWriterOptions.builder().setMaxPageValueCount(500).setMaxBlockSize(DataSize.ofBytes(ROW_GROUP_BYTES)).build(), 400, true).toByteArray();
        ParquetFile file = ParquetFile.open(new MemoryInputFile(Location.of("memory:///f"), wrappedBuffer(bytes)), ParquetReaderOptions.defaultOptions());
        assertThat(file.rowGroups()).hasSizeGreaterThan(3).allSatisfy(rowGroup ->
                assertThat(rowGroup.columns().stream().mapToLong(ColumnChunkMetadata::getTotalSize).sum()).isLessThan(ROW_GROUP_BYTES * 11 / 10));
    }

    private static ByteArrayOutputStream write(ParquetWriterOptions options, int pages, boolean parallel)
            throws IOException
    {
        Random random = new Random(1);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ParquetWriter writer = new ParquetLayout(FIELDS).newWriter(bytes, options, CompressionCodec.ZSTD)) {
            for (int page = 0; page < pages; page++) {
                PageBuilder rows = new PageBuilder(100, List.of(BIGINT, VARCHAR));
                for (int row = 0; row < 100; row++) {
                    rows.declarePosition();
                    writeNativeValue(BIGINT, rows.getBlockBuilder(0), random.nextInt(9) == 0 ? null : random.nextLong());
                    writeNativeValue(VARCHAR, rows.getBlockBuilder(1), utf8Slice("text " + random.nextLong()));
                }
                if (parallel) {
                    ParallelColumns.use(writer, ROW_GROUP_BYTES);
                }
                Page flat = rows.build();
                writer.write(flat.appendColumn(RowBlock.fromFieldBlocks(100, new Block[] {flat.getBlock(0)})));
            }
        }
        return bytes;
    }
}
