package dev.silt.metadata.parquet;

import com.google.common.collect.PeekingIterator;
import io.trino.parquet.Page;
import io.trino.parquet.reader.ColumnReader;
import io.trino.parquet.reader.PageReader;
import io.trino.parquet.reader.ParquetReader;
import io.trino.parquet.writer.ColumnWriter;
import io.trino.parquet.writer.ParquetWriter;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/**
 * The private fields of Trino's Parquet code that Silt uses for speed, as there is no setting for them. Check each on an upgrade.
 */
final class TrinoInternals
{
    private static final VarHandle NEXT_BATCH_SIZE = field(ParquetReader.class, "nextBatchSize", int.class);
    private static final VarHandle COLUMN_READERS = field(ParquetReader.class, "columnReaders", Map.class);
    private static final VarHandle COMPRESSED_PAGES = field(PageReader.class, "compressedPages", PeekingIterator.class);
    private static final VarHandle COLUMN_WRITERS = field(ParquetWriter.class, "columnWriters", List.class);

    private TrinoInternals() {}

    static void setNextBatchSize(ParquetReader reader, int rows)
    {
        NEXT_BATCH_SIZE.set(reader, rows);
    }

    /**
     * By the id of the leaf. The reader puts in new ones for each row group.
     */
    @SuppressWarnings("unchecked")
    static Map<Integer, ColumnReader> columnReaders(ParquetReader reader)
    {
        return (Map<Integer, ColumnReader>) COLUMN_READERS.get(reader);
    }

    @SuppressWarnings("unchecked")
    static Iterator<Page> compressedPages(PageReader reader)
    {
        return (Iterator<Page>) COMPRESSED_PAGES.get(reader);
    }

    /**
     * The writer makes new ones for each row group.
     */
    @SuppressWarnings("unchecked")
    static List<ColumnWriter> columnWriters(ParquetWriter writer)
    {
        return (List<ColumnWriter>) COLUMN_WRITERS.get(writer);
    }

    static void setColumnWriters(ParquetWriter writer, List<ColumnWriter> columns)
    {
        COLUMN_WRITERS.set(writer, columns);
    }

    private static VarHandle field(Class<?> owner, String name, Class<?> type)
    {
        try {
            return MethodHandles.privateLookupIn(owner, MethodHandles.lookup()).findVarHandle(owner, name, type);
        }
        catch (ReflectiveOperationException e) {
            throw new LinkageError("Silt needs the Parquet code of the Trino version that it was built for", e);
        }
    }
}
