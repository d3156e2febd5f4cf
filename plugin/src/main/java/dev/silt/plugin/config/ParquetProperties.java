package dev.silt.plugin.config;

import com.google.common.collect.ImmutableList;
import com.google.inject.Inject;
import io.airlift.units.DataSize;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.writer.ParquetWriterOptions;
import io.trino.plugin.base.session.PropertyMetadataUtil;
import io.trino.plugin.hive.parquet.ParquetReaderConfig;
import io.trino.plugin.hive.parquet.ParquetWriterConfig;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.session.PropertyMetadata;
import jakarta.annotation.Nullable;

import java.util.List;
import java.util.Set;

import static io.trino.plugin.base.session.PropertyMetadataUtil.dataSizeProperty;
import static io.trino.spi.session.PropertyMetadata.booleanProperty;
import static io.trino.spi.session.PropertyMetadata.integerProperty;
import static java.util.Objects.requireNonNullElse;

/**
 * The session properties of Trino's Parquet reader and writer, whose defaults are the catalog's {@code parquet.*} properties.
 */
record ParquetProperties(ParquetReaderConfig reader, ParquetWriterConfig writer)
{
    private static final String IGNORE_STATISTICS = "parquet_ignore_statistics";
    private static final String USE_COLUMN_INDEX = "parquet_use_column_index";
    private static final String SMALL_FILE_THRESHOLD = "parquet_small_file_threshold";
    private static final String BLOCK_SIZE = "parquet_max_read_block_size";
    private static final String BLOCK_ROWS = "parquet_max_read_block_row_count";
    private static final String VECTORIZED_DECODING = "parquet_vectorized_decoding_enabled";
    private static final String ROW_GROUP_SIZE = "parquet_writer_row_group_size";
    private static final String OLD_ROW_GROUP_SIZE = "parquet_writer_block_size";
    private static final String ROW_GROUP_ROWS = "parquet_writer_row_group_max_row_count";
    private static final String PAGE_SIZE = "parquet_writer_page_size";
    private static final String PAGE_VALUES = "parquet_writer_page_value_count";

    @Inject
    ParquetProperties {}

    List<PropertyMetadata<?>> all()
    {
        return ImmutableList.of(
                booleanProperty(IGNORE_STATISTICS, "Read all row groups and pages of a file", reader.isIgnoreStatistics(), false),
                booleanProperty(USE_COLUMN_INDEX, "Skip pages by Parquet's page index", reader.isUseColumnIndex(), false),
                sizeProperty(SMALL_FILE_THRESHOLD, "Size up to which a file is fetched whole", reader.getSmallFileThreshold(), "0B", "15MB"),
                dataSizeProperty(BLOCK_SIZE, "Largest batch to read", reader.getMaxReadBlockSize(), false),
                countProperty(BLOCK_ROWS, "Most rows to read in a batch", reader.getMaxReadBlockRowCount(), 128, 65_536),
                booleanProperty(VECTORIZED_DECODING, "Decode with the processor's vector instructions", reader.isVectorizedDecodingEnabled(), false),
                sizeProperty(ROW_GROUP_SIZE, "Largest row group to write", writer.getRowGroupSize(), "1B", "2GB"),
                sizeProperty(OLD_ROW_GROUP_SIZE, "An older name of " + ROW_GROUP_SIZE + ", which it overrides", null, "1B", "2GB"),
                countProperty(ROW_GROUP_ROWS, "Most rows to write in a row group", writer.getRowGroupMaxRowCount(), 1, Integer.MAX_VALUE),
                sizeProperty(PAGE_SIZE, "Largest page to write", writer.getPageSize(), "8kB", "8MB"),
                countProperty(PAGE_VALUES, "Most values to write in a page", writer.getPageValueCount(), 1000, 200_000));
    }

    ParquetReaderOptions readerOptions(ConnectorSession session)
    {
        return ParquetReaderOptions.builder(reader.toParquetReaderOptions())
                .withIgnoreStatistics(session.getProperty(IGNORE_STATISTICS, Boolean.class))
                .withUseColumnIndex(session.getProperty(USE_COLUMN_INDEX, Boolean.class))
                .withSmallFileThreshold(session.getProperty(SMALL_FILE_THRESHOLD, DataSize.class))
                .withMaxReadBlockSize(session.getProperty(BLOCK_SIZE, DataSize.class))
                .withMaxReadBlockRowCount(session.getProperty(BLOCK_ROWS, Integer.class))
                .withVectorizedDecodingEnabled(session.getProperty(VECTORIZED_DECODING, Boolean.class))
                .build();
    }

    ParquetWriterOptions writerOptions(ConnectorSession session, Set<String> bloomFilterColumns)
    {
        DataSize rowGroupSize = requireNonNullElse(session.getProperty(OLD_ROW_GROUP_SIZE, DataSize.class), session.getProperty(ROW_GROUP_SIZE, DataSize.class));
        return ParquetWriterOptions.builder()
                .setMaxBlockSize(rowGroupSize)
                .setMaxRowGroupRowCount(session.getProperty(ROW_GROUP_ROWS, Integer.class))
                .setMaxPageSize(session.getProperty(PAGE_SIZE, DataSize.class))
                .setMaxPageValueCount(session.getProperty(PAGE_VALUES, Integer.class))
                .setBatchSize(writer.getBatchSize())
                .setUseDeltaLengthByteArrayEncoding(writer.isDeltaLengthByteArrayEncodingEnabled())
                .setBloomFilterColumns(bloomFilterColumns)
                .build();
    }

    static PropertyMetadata<DataSize> sizeProperty(String name, String description, @Nullable DataSize defaultValue, String min, String max)
    {
        return dataSizeProperty(name, description, defaultValue, value -> {
            PropertyMetadataUtil.validateMinDataSize(name, value, DataSize.valueOf(min));
            PropertyMetadataUtil.validateMaxDataSize(name, value, DataSize.valueOf(max));
        }, false);
    }

    private static PropertyMetadata<Integer> countProperty(String name, String description, int defaultValue, int min, int max)
    {
        return integerProperty(name, description, defaultValue, value -> {
            if (value < min || value > max) {
                throw new TrinoException(StandardErrorCode.INVALID_SESSION_PROPERTY, "%s must be between %s and %s: %s".formatted(name, min, max, value));
            }
        }, false);
    }
}
