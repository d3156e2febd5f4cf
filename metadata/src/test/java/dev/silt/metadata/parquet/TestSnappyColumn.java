package dev.silt.metadata.parquet;

import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.schema.Field;
import io.trino.filesystem.Location;
import io.trino.filesystem.memory.MemoryInputFile;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.DataPageV1;
import io.trino.parquet.ParquetDataSourceId;
import io.trino.parquet.ParquetEncoding;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.PrimitiveField;
import io.trino.parquet.reader.ColumnReader;
import io.trino.parquet.reader.ColumnReaderFactory;
import io.trino.parquet.reader.PageReader;
import io.trino.parquet.writer.ParquetWriter;
import io.trino.parquet.writer.ParquetWriterOptions;
import io.trino.spi.PageBuilder;
import io.trino.spi.block.ArrayBlockBuilder;
import io.trino.spi.block.Block;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.Type;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.Util;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Types;
import org.joda.time.DateTimeZone;
import org.junit.jupiter.api.Test;
import org.xerial.snappy.Snappy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.IntStream;

import static io.airlift.slice.Slices.utf8Slice;
import static io.airlift.slice.Slices.wrappedBuffer;
import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TypeUtils.writeNativeValue;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestSnappyColumn
{
    private static final int ROWS = 5000;
    private static final List<Field> FIELDS = List.of(
            Field.of("number", "long"),
            Field.of("text", "string"),
            Field.of("few", "string"),
            Field.of("list", Field.ARRAY, Field.of("element", "long")));

    @Test
    void anyBatchesOfAnyColumnsReadAsIfUncompressed()
            throws IOException
    {
        for (int seed = 0; seed < 20; seed++) {
            List<Object> values = readSome(write(CompressionCodec.SNAPPY, seed), seed);
            assertThat(values).as("seed %s", seed).isNotEmpty().isEqualTo(readSome(write(CompressionCodec.UNCOMPRESSED, seed), seed));
        }
    }

    @Test
    void aPageThatIsLongerThanItsHeaderSaysIsRefused()
            throws IOException
    {
        byte[] file = write(CompressionCodec.SNAPPY, 1);
        ByteArrayInputStream pages = new ByteArrayInputStream(file, "PAR1".length(), file.length);
        assertThat(Util.readPageHeader(pages).getUncompressed_page_size()).isGreaterThan(Byte.MAX_VALUE);
        // The second byte of the length that Snappy's own stream starts with
        file[file.length - pages.available() + 1]++;
        try (ParquetScan scan = scan(file, 10)) {
            ParquetScan.Batch batch = scan.next();
            assertThatThrownBy(() -> batch.field(0)).isInstanceOf(MalformedException.class).hasMessage("a page does not have the length that its header states");
        }
    }

    @Test
    void pagesMayBeEmpty()
            throws IOException
    {
        PrimitiveField field = new PrimitiveField(BIGINT, false, new ColumnDescriptor(new String[] {"a"}, Types.optional(PrimitiveTypeName.INT64).named("a"), 0, 1), 0);
        AggregatedMemoryContext memory = newSimpleAggregatedMemoryContext();
        ParquetDataSourceId id = new ParquetDataSourceId("f");
        ColumnReader values = new ColumnReaderFactory(DateTimeZone.UTC, ParquetReaderOptions.defaultOptions()).create(field, memory);
        values.prepareNextRead(1);
        ColumnReader column = new SnappyColumn(values, 1, field, id, memory.newLocalMemoryContext("test"));
        List<DataPageV1> pages = List.of(page(), page(7), page(), page(8));
        column.setPageReader(new PageReader(id, CompressionCodec.SNAPPY, pages.iterator(), false, false, Optional.empty(), 0, 0), Optional.empty());
        assertThat(BIGINT.getLong(column.readPrimitive().getBlock(), 0)).isEqualTo(7);
        column.prepareNextRead(1);
        assertThat(BIGINT.getLong(column.readPrimitive().getBlock(), 0)).isEqualTo(8);
    }

    private static DataPageV1 page(long... values)
            throws IOException
    {
        // The levels are one run of ones
        ByteBuffer bytes = ByteBuffer.allocate(6 + Long.BYTES * values.length).order(ByteOrder.LITTLE_ENDIAN).putInt(2).put((byte) (values.length << 1)).put((byte) 1);
        Arrays.stream(values).forEach(bytes::putLong);
        return new DataPageV1(wrappedBuffer(Snappy.compress(bytes.array())), values.length, bytes.capacity(), OptionalLong.empty(), ParquetEncoding.RLE, ParquetEncoding.RLE, ParquetEncoding.PLAIN, 0);
    }

    private static byte[] write(CompressionCodec codec, int seed)
            throws IOException
    {
        Random random = new Random(seed);
        ParquetWriterOptions options = ParquetWriterOptions.builder().setBatchSize(50).setMaxPageValueCount(50 * random.nextInt(1, 8)).setMaxRowGroupRowCount(1800).build();
        PageBuilder rows = new PageBuilder(FIELDS.stream().map(Field::type).toList());
        for (int row = 0; row < ROWS; row++) {
            rows.declarePosition();
            writeNativeValue(BIGINT, rows.getBlockBuilder(0), random.nextInt(9) == 0 ? null : random.nextLong());
            writeNativeValue(VARCHAR, rows.getBlockBuilder(1), utf8Slice("text " + random.nextLong()));
            writeNativeValue(VARCHAR, rows.getBlockBuilder(2), utf8Slice("kind " + random.nextInt(3)));
            ((ArrayBlockBuilder) rows.getBlockBuilder(3)).buildEntry(elements -> random.longs(random.nextInt(4)).forEach(value -> BIGINT.writeLong(elements, value)));
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ParquetWriter writer = new ParquetLayout(FIELDS).newWriter(bytes, options, codec)) {
            writer.write(rows.build());
        }
        return bytes.toByteArray();
    }

    /**
     * Blocks are looked at only in the end, so one that shares a reused buffer would show.
     */
    private static List<Object> readSome(byte[] file, int seed)
            throws IOException
    {
        Random random = new Random(seed);
        List<Map.Entry<Type, Block>> blocks = new ArrayList<>();
        try (ParquetScan scan = scan(file, seed % 2 == 0 ? 50 : random.nextInt(1, 400))) {
            for (ParquetScan.Batch batch = scan.next(); batch != null; batch = scan.next()) {
                for (int field = 0; field < FIELDS.size(); field++) {
                    if (random.nextInt(1 + seed % 7) == 0) {
                        blocks.add(Map.entry(FIELDS.get(field).type(), batch.field(field)));
                    }
                }
            }
        }
        return blocks.stream()
                .flatMap(block -> IntStream.range(0, block.getValue().getPositionCount()).mapToObj(position -> block.getKey().getObjectValue(block.getValue(), position)))
                .toList();
    }

    private static ParquetScan scan(byte[] bytes, int batchRows)
            throws IOException
    {
        ParquetFile file = ParquetFile.open(new MemoryInputFile(Location.of("memory:///f"), wrappedBuffer(bytes)), ParquetReaderOptions.builder().withMaxReadBlockRowCount(batchRows).build());
        return file.scan(file.rowGroups(), FIELDS, ColumnMapping.NONE, TupleDomain.all(), newSimpleAggregatedMemoryContext());
    }
}
