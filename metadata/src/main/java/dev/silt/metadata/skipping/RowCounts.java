package dev.silt.metadata.skipping;

import dev.silt.metadata.action.DeletionVectorDescriptor;
import dev.silt.metadata.index.AddField;
import dev.silt.metadata.index.ChunkView;
import dev.silt.metadata.index.Derivations;
import dev.silt.metadata.index.FileChunk;
import io.trino.spi.block.Block;
import io.trino.spi.block.IntArrayBlock;
import io.trino.spi.block.LongArrayBlock;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Optional;

import static io.airlift.slice.SizeOf.sizeOf;

/**
 * How many rows each file of a chunk has.
 */
public final class RowCounts
        implements Derivations.Derived
{
    public static final long UNKNOWN = -1;

    // Longs only where a count needs them
    private final Block records;
    private final long[] deleted;
    private final BitSet wide;
    private final BitSet withVector = new BitSet(0);

    /**
     * @param wide the files whose statistics say that their bounds are not tight
     */
    RowCounts(FileChunk chunk, long[] records, BitSet wide)
    {
        this.records = Arrays.stream(records).allMatch(count -> count <= Integer.MAX_VALUE)
                ? new IntArrayBlock(records.length, Optional.empty(), Arrays.stream(records).mapToInt(count -> (int) count).toArray())
                : new LongArrayBlock(records.length, Optional.empty(), records);
        this.wide = wide;
        this.deleted = new long[chunk.hasAny(AddField.DELETION_VECTOR) ? records.length : 0];
        ChunkView view = new ChunkView(chunk);
        for (int position = 0; position < deleted.length; position++) {
            Optional<DeletionVectorDescriptor> vector = view.deletionVector(position);
            if (vector.isPresent()) {
                deleted[position] = vector.get().cardinality();
                withVector.set(position);
            }
        }
    }

    /**
     * Deleted rows included.
     */
    public long physicalRows(int position)
    {
        return records instanceof IntArrayBlock small ? small.getInt(position) : ((LongArrayBlock) records).getLong(position);
    }

    public long deletedRows(int position)
    {
        return deleted.length == 0 ? 0 : deleted[position];
    }

    /**
     * Exact, or {@link #UNKNOWN}.
     */
    public long liveRows(int position)
    {
        // Trino's own connector stored live counts for files with a vector, without saying that the bounds were wide
        boolean suspect = withVector.get(position) && !wide.get(position);
        return suspect || physicalRows(position) < deletedRows(position) ? UNKNOWN : physicalRows(position) - deletedRows(position);
    }

    /**
     * Whether the file's statistics describe its live rows and no others.
     */
    public boolean isTight(int position)
    {
        return !wide.get(position) && !withVector.get(position);
    }

    @Override
    public long retainedBytes()
    {
        return records.getRetainedSizeInBytes() + sizeOf(deleted) + records.getPositionCount() / 4 + 128;
    }
}
