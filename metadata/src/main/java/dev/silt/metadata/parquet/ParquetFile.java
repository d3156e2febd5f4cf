package dev.silt.metadata.parquet;

import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.storage.ReadCache;
import io.airlift.slice.Slice;
import io.airlift.units.DataSize;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoInputFile;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.metadata.ColumnChunkMetadata;
import io.trino.parquet.metadata.FileMetadata;
import io.trino.spi.predicate.TupleDomain;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.RowGroup;

import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * A Parquet file whose footer has been read. It holds nothing open, and several threads may scan it at once.
 */
public final class ParquetFile
{
    public static final ParquetReaderOptions FOOTER_ONLY = ParquetReaderOptions.builder().withSmallFileThreshold(DataSize.ofBytes(0)).build();

    private final ParquetSource source;
    private final ParquetReaderOptions options;
    private final Footer footer;

    // A converted table's files need not have random names
    private record Identity(Location location, long length, Instant modified) {}

    /**
     * @param indexes the end of the file, without any of its pages
     */
    private record Ending(Footer footer, Slice indexes) {}

    public static ParquetFile open(TrinoInputFile file, ParquetReaderOptions options)
            throws IOException
    {
        try (ParquetSource source = ParquetSource.open(file, options)) {
            return new ParquetFile(source, options, Footer.read(source, options));
        }
    }

    /**
     * Makes no request for a file that was opened before. A small file is fetched whole, so its footer is not worth keeping.
     */
    public static ParquetFile open(TrinoInputFile file, ParquetReaderOptions options, ReadCache cache)
            throws IOException
    {
        if (ParquetSource.isFetchedWhole(file, options)) {
            return open(file, options);
        }
        Identity identity = new Identity(file.location(), file.length(), file.lastModified());
        Optional<Ending> known = cache.find(identity, Ending.class);
        if (known.isPresent()) {
            return new ParquetFile(new ParquetSource(file, file.length(), options, known.get().indexes()), options, known.get().footer());
        }
        try (ParquetSource source = ParquetSource.open(file, options)) {
            Footer footer = Footer.read(source, options);
            Slice indexes = source.copyOfTailFrom(footer.dataEnd());
            cache.put(identity, new Ending(footer, indexes), indexes.length() + footer.retainedBytes(Math.min(source.getReadBytes(), Math.max(file.length() - footer.dataEnd(), 0))));
            return new ParquetFile(source, options, footer);
        }
    }

    private ParquetFile(ParquetSource source, ParquetReaderOptions options, Footer footer)
    {
        this.source = source;
        this.options = options;
        this.footer = footer;
    }

    public static Optional<ColumnChunkMetadata> chunk(BlockMetadata rowGroup, ColumnDescriptor leaf)
    {
        return rowGroup.columns().stream().filter(chunk -> Arrays.equals(chunk.getPath().toArray(), leaf.getPath())).findFirst();
    }

    public StoredField schema()
    {
        return footer.schema();
    }

    public long rowCount()
    {
        return footer.metadata().getParquetMetadata().getRow_groups().stream().mapToLong(RowGroup::getNum_rows).sum();
    }

    public List<BlockMetadata> rowGroups()
            throws IOException
    {
        return footer.metadata().getBlocks();
    }

    /**
     * The row groups that start in a range of bytes.
     */
    public List<BlockMetadata> rowGroups(long start, long length)
            throws IOException
    {
        return footer.metadata().getBlocks(start, length);
    }

    /**
     * Reads top-level fields, each of which may leave out nested fields that are not needed. One that the file lacks reads as nulls.
     *
     * @param filter lets row groups and pages be skipped; rows that do not match are still returned
     */
    public ParquetScan scan(List<BlockMetadata> rowGroups, List<Field> fields, ColumnMapping mapping, TupleDomain<Column> filter, AggregatedMemoryContext memory)
            throws IOException
    {
        FileMetadata file = footer.metadata().getFileMetaData();
        FieldBinder binder = new FieldBinder(mapping, new CalendarRebase(file.getKeyValueMetaData()));
        List<Optional<BoundField>> bound = fields.stream().map(field -> binder.bindChild(field, schema())).toList();
        var _ = memory.newLocalMemoryContext(ParquetSource.class.getSimpleName()).setBytes(source.retainedBytes());
        if (!footer.rawLz4Chunks().isEmpty()) {
            return new ParquetScan(new Lz4RawSource(source.duplicate(), footer.rawLz4Chunks()), options, file, rowGroups, fields, bound, TupleDomain.all(), memory);
        }
        return new ParquetScan(source.duplicate(), options, file, rowGroups, fields, bound, new StoredFilter(schema(), binder).translate(filter), memory);
    }
}
