package dev.silt.merge.file;

import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.ReadAhead;
import io.trino.spi.Page;
import io.trino.spi.PageIndexer;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.Type;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

import static java.util.Comparator.comparingLong;

/**
 * Writes pages of all of a table's columns to files, for any number of partitions and within a memory bound.
 */
public final class RowWriter
{
    // Past this, rows are smaller encoded in an open file than waiting as pages
    private static final long OPEN_THRESHOLD_BYTES = 4 * 1024 * 1024;
    private static final int FILES_CLOSED_AT_ONCE = 8;
    // Its values, its entry in the indexer, and the log entry of a file
    private static final long BYTES_PER_PARTITION = 2048;

    private final WriteContext context;
    private final FileLayout layout;
    private final List<Type> storedTypes;
    private final PageIndexer indexer;
    private final List<PartitionWriter> partitions = new ArrayList<>();
    private final Set<PartitionWriter> open = new HashSet<>();
    private long retainedBytes;

    public RowWriter(WriteContext context, FileLayout layout)
    {
        this.context = context;
        this.layout = layout;
        this.storedTypes = layout.storedFields().stream().map(Field::type).toList();
        this.indexer = context.options().pageIndexers().createPageIndexer(layout.partitionTypes().stream().map(RowWriter::groupedAs).toList());
    }

    // By their bits, since SQL's grouping would put -0.0 in the partition of 0.0
    private static Type groupedAs(Type type)
    {
        return switch (type) {
            case DoubleType _ -> BigintType.BIGINT;
            case RealType _ -> IntegerType.INTEGER;
            default -> type;
        };
    }

    public void write(Page page)
    {
        if (page.getPositionCount() == 0) {
            return;
        }
        Page stored = layout.storedColumns(context.store(), page);
        Page keys = layout.partitionColumns(page);
        if (keys.getChannelCount() == 0) {
            PartitionWriter only = partition(0, page, 0);
            only.write(stored);
            retainedBytes = only.retainedBytes();
            return;
        }

        // Sorting by partition, and then by position, gives each partition its rows in their order
        int[] indexes = indexer.indexPage(keys);
        long[] order = new long[indexes.length];
        Arrays.setAll(order, position -> (long) indexes[position] << Integer.SIZE | position);
        Arrays.sort(order);
        int[] positions = Arrays.stream(order).mapToInt(entry -> (int) entry).toArray();
        int start = 0;
        for (int end = 1; end <= positions.length; end++) {
            if (end == positions.length || indexes[positions[end]] != indexes[positions[start]]) {
                add(partition(indexes[positions[start]], page, positions[start]), stored, positions, start, end - start);
                start = end;
            }
        }
        if (retainedBytes > context.options().maxMemory().toBytes()) {
            freeMemory();
        }
    }

    /**
     * Frees the memory of partitions that the engine has stopped sending here, as it does when it scales writers.
     */
    public void closeIdleFiles()
    {
        List<PartitionWriter> idle = partitions.stream().filter(PartitionWriter::pollIdle).toList();
        for (PartitionWriter partition : idle) {
            retainedBytes -= partition.retainedBytes();
            open.remove(partition);
        }
        finish(idle).drain(_ -> {});
    }

    /**
     * An estimate of what {@link #finish} has left to write.
     */
    public long unwrittenBytes()
    {
        return partitions.stream().mapToLong(PartitionWriter::unwrittenBytes).sum();
    }

    public long retainedBytes()
    {
        return retainedBytes + partitions.size() * BYTES_PER_PARTITION;
    }

    public List<AddFile> finish()
    {
        List<AddFile> files = finish(partitions).flatMap(finished -> finished).toList();
        retainedBytes = 0;
        return files;
    }

    public void abort()
    {
        partitions.forEach(PartitionWriter::abort);
    }

    private PartitionWriter partition(int index, Page page, int position)
    {
        // The indexer numbers partitions in the order that it first sees them
        if (index == partitions.size()) {
            partitions.add(new PartitionWriter(context, layout, storedTypes, layout.partitionValues(page, position)));
        }
        return partitions.get(index);
    }

    private void add(PartitionWriter partition, Page page, int[] positions, int offset, int count)
    {
        retainedBytes -= partition.retainedBytes();
        partition.add(page, positions, offset, count);
        if (partition.waitingBytes() > OPEN_THRESHOLD_BYTES && open.size() < context.options().maxOpenFiles()) {
            partition.drain();
        }
        if (partition.isOpen()) {
            open.add(partition);
        }
        else {
            open.remove(partition);
        }
        retainedBytes += partition.retainedBytes();
    }

    /**
     * Closes the largest partitions, which gives the fewest and largest files.
     */
    private void freeMemory()
    {
        List<PartitionWriter> closing = new ArrayList<>();
        for (PartitionWriter partition : partitions.stream().sorted(comparingLong(PartitionWriter::retainedBytes).reversed()).toList()) {
            if (retainedBytes <= context.options().maxMemory().toBytes() / 4 * 3) {
                break;
            }
            retainedBytes -= partition.retainedBytes();
            open.remove(partition);
            closing.add(partition);
        }
        finish(closing).drain(_ -> {});
    }

    private static CloseableIterator<List<AddFile>> finish(List<PartitionWriter> writers)
    {
        return ReadAhead.map(writers.iterator(), FILES_CLOSED_AT_ONCE, PartitionWriter::finish);
    }
}
