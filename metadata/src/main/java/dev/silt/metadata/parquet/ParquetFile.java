package dev.silt.metadata.parquet;

import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.schema.Field;
import io.trino.filesystem.TrinoInputFile;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.metadata.ParquetMetadata;
import io.trino.parquet.reader.MetadataReader;
import io.trino.spi.predicate.TupleDomain;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A Parquet file whose footer has been read. It holds nothing open, and several threads may scan it at once.
 */
public final class ParquetFile
{
    private final ParquetSource source;
    private final ParquetReaderOptions options;
    private final ParquetMetadata footer;
    private final StoredField schema;
    private final Set<Long> rawLz4Chunks;

    public static ParquetFile open(TrinoInputFile file, ParquetReaderOptions options)
            throws IOException
    {
        try (ParquetSource source = ParquetSource.open(file, options)) {
            return new ParquetFile(source, options, MetadataReader.readFooter(source, options, Optional.empty(), Optional.empty()));
        }
    }

    private ParquetFile(ParquetSource source, ParquetReaderOptions options, ParquetMetadata original)
            throws IOException
    {
        this.source = source;
        this.options = options;
        FileMetaData thrift = original.getParquetMetadata();
        List<SchemaElement> elements = thrift.getSchema().stream().map(SchemaElement::deepCopy).toList();
        this.rawLz4Chunks = Lz4RawSource.relabel(thrift);
        this.footer = CaseCollisions.separate(thrift) ? new ParquetMetadata(thrift, source.getId(), Optional.empty()) : original;
        this.schema = StoredField.ofFile(footer.getFileMetaData().getSchema(), elements);
    }

    public StoredField schema()
    {
        return schema;
    }

    public long rowCount()
    {
        return footer.getParquetMetadata().getRow_groups().stream().mapToLong(RowGroup::getNum_rows).sum();
    }

    public List<BlockMetadata> rowGroups()
            throws IOException
    {
        return footer.getBlocks();
    }

    /**
     * The row groups that start in a range of bytes.
     */
    public List<BlockMetadata> rowGroups(long start, long length)
            throws IOException
    {
        return footer.getBlocks(start, length);
    }

    /**
     * Reads top-level fields, each of which may leave out nested fields that are not needed. One that the file lacks reads as nulls.
     *
     * @param filter lets row groups and pages be skipped; rows that do not match are still returned
     */
    public ParquetScan scan(List<BlockMetadata> rowGroups, List<Field> fields, ColumnMapping mapping, TupleDomain<Column> filter, AggregatedMemoryContext memory)
            throws IOException
    {
        FieldBinder binder = new FieldBinder(mapping, new CalendarRebase(footer.getFileMetaData().getKeyValueMetaData()));
        List<Optional<BoundField>> bound = fields.stream().map(field -> binder.bindChild(field, schema)).toList();
        var _ = memory.newLocalMemoryContext(ParquetSource.class.getSimpleName()).setBytes(source.retainedBytes());
        if (!rawLz4Chunks.isEmpty()) {
            return new ParquetScan(new Lz4RawSource(source.duplicate(), rawLz4Chunks), options, footer.getFileMetaData(), rowGroups, fields, bound, TupleDomain.all(), memory);
        }
        return new ParquetScan(source.duplicate(), options, footer.getFileMetaData(), rowGroups, fields, bound, new StoredFilter(schema, binder).translate(filter), memory);
    }
}
