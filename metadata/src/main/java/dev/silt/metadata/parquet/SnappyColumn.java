package dev.silt.metadata.parquet;

import com.google.common.collect.Iterators;
import dev.silt.metadata.error.MalformedException;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.memory.context.LocalMemoryContext;
import io.trino.parquet.DataPage;
import io.trino.parquet.DataPageV1;
import io.trino.parquet.DataPageV2;
import io.trino.parquet.DictionaryPage;
import io.trino.parquet.Page;
import io.trino.parquet.ParquetDataSourceId;
import io.trino.parquet.PrimitiveField;
import io.trino.parquet.reader.ColumnChunk;
import io.trino.parquet.reader.ColumnReader;
import io.trino.parquet.reader.FilteredRowRanges;
import io.trino.parquet.reader.PageReader;
import io.trino.parquet.reader.RowGroupInfo;
import io.trino.parquet.reader.flat.FlatColumnReader;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.api.Binary;
import org.xerial.snappy.Snappy;
import org.xerial.snappy.SnappyError;

import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;

/**
 * Gives Trino's reader of one column chunk its pages already decompressed. Snappy, which Spark writes, is the largest cost of a scan,
 * and snappy-java takes a quarter less time than the library that the reader would call.
 */
final class SnappyColumn
        implements ColumnReader
{
    private static final boolean LIBRARY_LOADS = libraryLoads();

    private final ColumnReader values;
    private final ParquetDataSourceId file;
    private final LocalMemoryContext memory;
    // A block of strings may keep the bytes of its page, and one of numbers cannot
    private final boolean reusesBuffer;
    private byte[] buffer = new byte[0];
    private long batchStart;
    private int batchSize;
    private long valuesSeen;

    /**
     * @param values has been told of its first batch, and has read nothing
     */
    SnappyColumn(ColumnReader values, int firstBatchSize, PrimitiveField field, ParquetDataSourceId file, LocalMemoryContext memory)
    {
        this.values = values;
        this.batchSize = firstBatchSize;
        this.file = file;
        this.memory = memory;
        this.reusesBuffer = field.getDescriptor().getPrimitiveType().getPrimitiveTypeName().javaType != Binary.class;
    }

    static boolean appliesTo(List<RowGroupInfo> rowGroups)
    {
        return LIBRARY_LOADS
                && rowGroups.stream().flatMap(rowGroup -> rowGroup.prunedBlockMetadata().getColumns().stream()).allMatch(column -> column.getCodec() == CompressionCodecName.SNAPPY);
    }

    @Override
    public boolean hasPageReader()
    {
        return values.hasPageReader();
    }

    @Override
    public void setPageReader(PageReader stored, Optional<FilteredRowRanges> rowRanges)
    {
        // With gaps between the rows, a batch does not tell which pages it needs
        if (rowRanges.isPresent()) {
            values.setPageReader(stored, rowRanges);
            return;
        }
        // The reader asks for a page only when it is done with the one before
        Iterator<Page> pages = Iterators.transform(TrinoInternals.compressedPages(stored), this::decompressed);
        values.setPageReader(new PageReader(file, CompressionCodec.UNCOMPRESSED, pages, stored.hasOnlyDictionaryEncodedPages(), stored.hasNoNulls(), Optional.empty(), 0, 0), rowRanges);
    }

    @Override
    public void prepareNextRead(int size)
    {
        batchStart += batchSize;
        batchSize = size;
        values.prepareNextRead(size);
    }

    @Override
    public ColumnChunk readPrimitive()
    {
        return values.readPrimitive();
    }

    // It needs a temporary folder that allows programs, and Trino's own library can do without
    private static boolean libraryLoads()
    {
        try {
            return Snappy.maxCompressedLength(0) > 0;
        }
        catch (LinkageError | SnappyError _) {
            return false;
        }
    }

    private Page decompressed(Page stored)
    {
        return switch (stored) {
            case DictionaryPage page -> new DictionaryPage(decompress(page.getSlice(), page.getUncompressedSize(), byte[]::new), page.getDictionarySize(), page.getEncoding());
            case DataPageV1 page -> new DataPageV1(
                    data(page, page.getUncompressedSize()),
                    page.getValueCount(),
                    page.getUncompressedSize(),
                    page.getFirstRowIndex(),
                    page.getRepetitionLevelEncoding(),
                    page.getDefinitionLevelEncoding(),
                    page.getValueEncoding(),
                    page.getPageIndex());
            case DataPageV2 page -> new DataPageV2(
                    page.getRowCount(),
                    page.getNullCount(),
                    page.getValueCount(),
                    page.getRepetitionLevels(),
                    page.getDefinitionLevels(),
                    page.getDataEncoding(),
                    data(page, page.getUncompressedSize() - page.getRepetitionLevels().length() - page.getDefinitionLevels().length()),
                    page.getUncompressedSize(),
                    page.getFirstRowIndex(),
                    page.getStatistics(),
                    false,
                    page.getPageIndex());
            case null, default -> throw new MalformedException("a page is of an unknown kind");
        };
    }

    private Slice data(DataPage page, int length)
    {
        valuesSeen += page.getValueCount();
        // A flat column's reader passes over the pages of batches that nobody asked for
        if (values instanceof FlatColumnReader && page.getValueCount() > 0 && valuesSeen <= batchStart) {
            return Slices.EMPTY_SLICE;
        }
        return page instanceof DataPageV2 second && !second.isCompressed() ? page.getSlice() : decompress(page.getSlice(), length, this::buffer);
    }

    private byte[] buffer(int length)
    {
        if (!reusesBuffer || buffer.length < length) {
            buffer = new byte[length];
            var _ = memory.setBytes(length);
        }
        return buffer;
    }

    private static Slice decompress(Slice stored, int length, IntFunction<byte[]> buffers)
    {
        if (stored.length() == 0) {
            return stored;
        }
        try {
            // The library trusts the output to be large enough
            if (length < 0 || Snappy.uncompressedLength(stored.byteArray(), stored.byteArrayOffset(), stored.length()) != length) {
                throw new MalformedException("a page does not have the length that its header states");
            }
            byte[] output = buffers.apply(length);
            Snappy.uncompress(stored.byteArray(), stored.byteArrayOffset(), stored.length(), output, 0);
            return Slices.wrappedBuffer(output, 0, length);
        }
        catch (IOException e) {
            throw new MalformedException("a page is not valid Snappy", e);
        }
    }
}
