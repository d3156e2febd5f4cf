package dev.silt.metadata.parquet;

import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.schema.Field;
import io.trino.filesystem.Location;
import io.trino.filesystem.memory.MemoryInputFile;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.writer.ParquetWriter;
import io.trino.parquet.writer.ParquetWriterOptions;
import io.trino.spi.Page;
import io.trino.spi.predicate.TupleDomain;
import org.apache.parquet.format.CompressionCodec;
import org.junit.jupiter.api.Test;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.function.IntFunction;

import static io.airlift.slice.Slices.utf8Slice;
import static io.airlift.slice.Slices.wrappedBuffer;
import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static io.trino.spi.type.TypeUtils.writeNativeValue;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static org.assertj.core.api.Assertions.assertThat;

final class TestFirstBatch
{
    private static final List<Field> FIELDS = List.of(Field.of("text", "string"));

    @Test
    void aSmallFileIsOneBatch()
            throws IOException
    {
        assertThat(firstBatch(1000, Integer::toString)).isEqualTo(1000);
    }

    @Test
    void aWideValueInADictionaryIsNotCopiedForManyRows()
            throws IOException
    {
        // The distinct values overflow the dictionary, so the reader returns no dictionary block
        assertThat(firstBatch(400, row -> row < 380 ? "x".repeat(100_000) : Integer.toString(row).repeat(40_000))).isEqualTo(1);
    }

    private static int firstBatch(int rows, IntFunction<String> values)
            throws IOException
    {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ParquetWriter writer = new ParquetLayout(FIELDS).newWriter(bytes, ParquetWriterOptions.builder().build(), CompressionCodec.SNAPPY)) {
            for (int row = 0; row < rows; row++) {
                writer.write(new Page(writeNativeValue(VARCHAR, utf8Slice(values.apply(row)))));
            }
        }
        ParquetFile file = ParquetFile.open(new MemoryInputFile(Location.of("memory:///f"), wrappedBuffer(bytes.toByteArray())), ParquetReaderOptions.defaultOptions());
        try (ParquetScan scan = file.scan(file.rowGroups(), FIELDS, ColumnMapping.NONE, TupleDomain.all(), newSimpleAggregatedMemoryContext())) {
            return scan.next().size();
        }
    }
}
