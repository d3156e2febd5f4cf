package dev.silt.metadata.parquet;

import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.metadata.ParquetMetadata;
import io.trino.parquet.reader.MetadataReader;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The parsed end of a Parquet file.
 *
 * @param rawLz4Chunks where the column chunks start that {@link Lz4RawSource} must frame
 */
record Footer(ParquetMetadata metadata, StoredField schema, Set<Long> rawLz4Chunks)
{
    // As Thrift objects and, for the schema, as those of three more libraries
    private static final int BYTES_PER_CHUNK = 800;
    private static final int BYTES_PER_FIELD = 1000;

    static Footer read(ParquetSource source, ParquetReaderOptions options)
            throws IOException
    {
        ParquetMetadata original = MetadataReader.readFooter(source, options, Optional.empty(), Optional.empty());
        FileMetaData thrift = original.getParquetMetadata();
        List<SchemaElement> elements = thrift.getSchema().stream().map(SchemaElement::deepCopy).toList();
        Set<Long> rawLz4Chunks = Lz4RawSource.relabel(thrift);
        ParquetMetadata metadata = CaseCollisions.separate(thrift) ? new ParquetMetadata(thrift, source.getId(), Optional.empty()) : original;
        return new Footer(metadata, StoredField.ofFile(metadata.getFileMetaData().getSchema(), elements), rawLz4Chunks);
    }

    static long start(ColumnMetaData chunk)
    {
        long dictionary = chunk.getDictionary_page_offset();
        return dictionary > 0 ? Math.min(dictionary, chunk.getData_page_offset()) : chunk.getData_page_offset();
    }

    /**
     * Where the last page ends. Indexes and the footer follow.
     */
    long dataEnd()
    {
        return chunks().mapToLong(chunk -> start(chunk) + chunk.getTotal_compressed_size()).max().orElse(0);
    }

    /**
     * @param storedBytes at least those of the footer in the file, whose strings and bounds may be of any length
     */
    long retainedBytes(long storedBytes)
    {
        return storedBytes + chunks().count() * BYTES_PER_CHUNK + (long) metadata.getParquetMetadata().getSchemaSize() * BYTES_PER_FIELD;
    }

    private Stream<ColumnMetaData> chunks()
    {
        return metadata.getParquetMetadata().getRow_groups().stream().flatMap(group -> group.getColumns().stream()).map(ColumnChunk::getMeta_data).filter(Objects::nonNull);
    }
}
