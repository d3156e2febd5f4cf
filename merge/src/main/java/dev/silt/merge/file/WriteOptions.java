package dev.silt.merge.file;

import io.airlift.units.DataSize;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.writer.ParquetWriterOptions;
import io.trino.spi.PageIndexerFactory;
import org.apache.parquet.format.CompressionCodec;

/**
 * How sinks write files.
 *
 * @param minIdleFileSize a smaller file stays open even when it gets no rows
 * @param maxOpenFiles for each writer; rows of other partitions wait in memory
 * @param maxMemory for each writer's waiting rows and open files
 */
public record WriteOptions(
        ParquetWriterOptions parquetWriter,
        ParquetReaderOptions parquetReader,
        CompressionCodec codec,
        DataSize targetFileSize,
        DataSize minIdleFileSize,
        int maxOpenFiles,
        DataSize maxMemory,
        PageIndexerFactory pageIndexers) {}
