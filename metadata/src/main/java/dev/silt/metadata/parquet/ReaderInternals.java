package dev.silt.metadata.parquet;

import io.trino.parquet.reader.ColumnReader;
import io.trino.parquet.reader.ParquetReader;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Map;

/**
 * The two private fields of Trino's reader that Silt uses, as it has no setting for either.
 */
final class ReaderInternals
{
    private static final VarHandle NEXT_BATCH_SIZE = field("nextBatchSize", int.class);
    private static final VarHandle COLUMN_READERS = field("columnReaders", Map.class);

    private ReaderInternals() {}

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

    private static VarHandle field(String name, Class<?> type)
    {
        try {
            return MethodHandles.privateLookupIn(ParquetReader.class, MethodHandles.lookup()).findVarHandle(ParquetReader.class, name, type);
        }
        catch (ReflectiveOperationException e) {
            throw new LinkageError("Silt needs the Parquet reader of the Trino version that it was built for", e);
        }
    }
}
