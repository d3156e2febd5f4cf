package dev.silt.metadata.parquet;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.ChunkReader;
import io.trino.parquet.DiskRange;
import io.trino.parquet.ParquetDataSource;
import io.trino.parquet.ParquetDataSourceId;
import io.trino.parquet.reader.ChunkedInputStream;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;

import java.io.IOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

import static com.google.common.collect.Iterables.getOnlyElement;
import static java.lang.Math.toIntExact;

/**
 * Trino's reader knows LZ4 only in Hadoop's framing, so this puts each page of an LZ4_RAW column into a frame.
 * Offsets inside such a column shift, which rules out reading single pages of it.
 *
 * @param chunkStarts where the LZ4_RAW column chunks start
 */
record Lz4RawSource(ParquetDataSource source, Set<Long> chunkStarts)
        implements ParquetDataSource
{
    /**
     * Relabels such columns in the footer, and returns where they start.
     */
    static Set<Long> relabel(FileMetaData footer)
    {
        Set<Long> starts = new HashSet<>();
        for (RowGroup rowGroup : footer.getRow_groups()) {
            for (org.apache.parquet.format.ColumnChunk chunk : rowGroup.getColumns()) {
                ColumnMetaData column = chunk.getMeta_data();
                if (column != null && column.getCodec() == CompressionCodec.LZ4_RAW) {
                    column.setCodec(CompressionCodec.LZ4);
                    starts.add(Footer.start(column));
                }
            }
        }
        return starts;
    }

    @Override
    public <K> Map<K, ChunkedInputStream> planRead(ListMultimap<K, DiskRange> ranges, AggregatedMemoryContext memory)
    {
        return ImmutableMap.copyOf(Maps.transformEntries(source.planRead(ranges, memory), (key, pages) -> {
            DiskRange range = getOnlyElement(ranges.get(key));
            return chunkStarts.contains(range.offset()) ? new ChunkedInputStream(ImmutableList.of(new FramedChunk(range, pages))) : pages;
        }));
    }

    private record FramedChunk(DiskRange range, ChunkedInputStream pages)
            implements ChunkReader
    {
        @Override
        public Slice read()
                throws IOException
        {
            SliceInput input = pages.getSlice(toIntExact(range.length())).getInput();
            SliceOutput output = new DynamicSliceOutput(input.available());
            while (input.isReadable()) {
                PageHeader header = Util.readPageHeader(input);
                Slice body = input.readSlice(header.getCompressed_page_size());
                // A version 2 page starts with its levels, which are never compressed
                DataPageHeaderV2 second = header.getData_page_header_v2();
                int levels = second == null ? 0 : second.getRepetition_levels_byte_length() + second.getDefinition_levels_byte_length();
                boolean compressed = body.length() > levels && (second == null || second.isIs_compressed());
                byte[] frame = compressed ? Bytes.concat(Ints.toByteArray(header.getUncompressed_page_size() - levels), Ints.toByteArray(body.length() - levels)) : new byte[0];
                Util.writePageHeader(header.setCompressed_page_size(body.length() + frame.length), output);
                output.writeBytes(body, 0, levels);
                output.writeBytes(frame);
                output.writeBytes(body, levels, body.length() - levels);
            }
            return output.slice();
        }

        @Override
        public long getDiskOffset()
        {
            return range.offset();
        }

        @Override
        public void free()
        {
            pages.close();
        }
    }

    @Override
    public ParquetDataSourceId getId()
    {
        return source.getId();
    }

    @Override
    public long getReadBytes()
    {
        return source.getReadBytes();
    }

    @Override
    public long getReadTimeNanos()
    {
        return source.getReadTimeNanos();
    }

    @Override
    public long getEstimatedSize()
    {
        return source.getEstimatedSize();
    }

    @Override
    public Slice readTail(int length)
            throws IOException
    {
        return source.readTail(length);
    }

    @Override
    public Slice readFully(long position, int length)
            throws IOException
    {
        return source.readFully(position, length);
    }

    @Override
    public void close()
            throws IOException
    {
        source.close();
    }
}
