package dev.silt.metadata.parquet;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import io.airlift.slice.Slice;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.ChunkReader;
import io.trino.parquet.DiskRange;
import io.trino.parquet.ParquetDataSource;
import io.trino.parquet.ParquetDataSourceId;
import io.trino.parquet.reader.ChunkedInputStream;

import java.util.Map;

import static java.lang.Math.toIntExact;
import static java.util.Comparator.comparingLong;

/**
 * A small file that is in memory, whose pages the reader takes without a copy.
 */
final class WholeFileSource
        implements ParquetDataSource
{
    private final ParquetDataSourceId id;
    private final Slice content;

    private long readBytes;

    WholeFileSource(ParquetDataSourceId id, Slice content)
    {
        this.id = id;
        this.content = content;
    }

    @Override
    public <K> Map<K, ChunkedInputStream> planRead(ListMultimap<K, DiskRange> ranges, AggregatedMemoryContext memory)
    {
        return Maps.toMap(ranges.keySet(), key -> new ChunkedInputStream(ranges.get(key).stream().sorted(comparingLong(DiskRange::offset)).map(this::chunk).toList()));
    }

    @Override
    public Slice readFully(long position, int length)
    {
        readBytes += length;
        return content.slice(toIntExact(position), length);
    }

    @Override
    public Slice readTail(int length)
    {
        int start = Math.max(content.length() - length, 0);
        return readFully(start, content.length() - start);
    }

    @Override
    public ParquetDataSourceId getId()
    {
        return id;
    }

    @Override
    public long getReadBytes()
    {
        return readBytes;
    }

    @Override
    public long getReadTimeNanos()
    {
        return 0;
    }

    @Override
    public long getEstimatedSize()
    {
        return content.length();
    }

    private ChunkReader chunk(DiskRange range)
    {
        return new ChunkReader()
        {
            @Override
            public long getDiskOffset()
            {
                return range.offset();
            }

            @Override
            public Slice read()
            {
                return readFully(range.offset(), toIntExact(range.length()));
            }

            @Override
            public void free() {}
        };
    }
}
