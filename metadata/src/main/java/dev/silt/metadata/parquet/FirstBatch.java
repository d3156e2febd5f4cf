package dev.silt.metadata.parquet;

import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.ParquetReaderUtils;
import io.trino.parquet.metadata.ColumnChunkMetadata;
import io.trino.parquet.metadata.PrunedBlockMetadata;
import io.trino.parquet.reader.ParquetReader;
import io.trino.parquet.reader.RowGroupInfo;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.io.api.Binary;

import java.util.List;

/**
 * Trino's reader starts with one row and doubles, to learn how wide rows are. That makes ten pages of a small file, so we start from what the footer says.
 */
final class FirstBatch
{
    // Rows differ in width, so the reader must still have room to learn
    private static final int MAX_ROWS = 1024;

    private FirstBatch() {}

    static void enlarge(ParquetReader reader, List<RowGroupInfo> rowGroups, ParquetReaderOptions options)
    {
        if (rowGroups.isEmpty()) {
            return;
        }
        PrunedBlockMetadata first = rowGroups.getFirst().prunedBlockMetadata();
        long bytesPerRow = Math.max(1, first.getColumns().stream().mapToLong(column -> bytesPerRow(column, Math.max(1, first.getRowCount()))).sum());
        TrinoInternals.setNextBatchSize(reader, Math.clamp(options.getMaxReadBlockSize().toBytes() / 16 / bytesPerRow, 1, MAX_ROWS));
    }

    private static long bytesPerRow(ColumnChunkMetadata column, long rows)
    {
        // Unless all pages use the dictionary, the reader copies a value out of it for each row, and one value may be all of the chunk
        boolean copiesValues = column.getPrimitiveType().getPrimitiveTypeName().javaType == Binary.class
                && column.getEncodings().stream().anyMatch(Encoding::usesDictionary)
                && !ParquetReaderUtils.isOnlyDictionaryEncodingPages(column);
        return Math.max(column.getTotalUncompressedSize() / (copiesValues ? 1 : rows), column.getValueCount() / rows * Long.BYTES);
    }
}
