package dev.silt.metadata.index;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.schema.JsonBlocks;
import dev.silt.metadata.schema.Nulls;
import dev.silt.metadata.storage.TableRoot;
import io.trino.spi.block.Block;
import io.trino.spi.block.RunLengthEncodedBlock;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

import static com.google.common.base.Preconditions.checkArgument;
import static io.airlift.slice.SizeOf.sizeOf;
import static io.trino.spi.block.RowBlock.getRowFieldsFromBlock;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * Up to about a thousand {@code add} actions as columns, which are compressed once it is kept. Its content never changes, so all versions of a table share it,
 * along with whatever has been derived from it.
 */
public final class FileChunk
{
    static final int POSITION_BITS = 10;
    public static final int MAX_SIZE = 1 << POSITION_BITS;

    private static final int OVERHEAD_BYTES = 512;

    // Each holds a path's hash above the file's position. They are sorted when a commit first looks a path up.
    private final long[] pathHashes;
    private final Supplier<long[]> sortedHashes = Suppliers.memoize(this::sortHashes);
    private final Derivations derived = new Derivations();

    // Without the fields that are null for every file
    private volatile Map<AddField, Values> fields;
    private volatile long ownBytes;

    interface Values
    {
        Block unpack();

        long retainedBytes();
    }

    private record Plain(Block unpack)
            implements Values
    {
        @Override
        public long retainedBytes()
        {
            return unpack.getRetainedSizeInBytes();
        }
    }

    public static FileChunk of(TableRoot root, List<AddFile> files)
    {
        Block rows = JsonBlocks.toBlock(AddField.ROW.type(), Lists.transform(files, AddFile::toJson));
        FileChunk chunk = new FileChunk(root, getRowFieldsFromBlock(rows));
        chunk.pack();
        return chunk;
    }

    /**
     * @param blocks one for each {@link AddField}, in order
     */
    public FileChunk(TableRoot root, List<Block> blocks)
    {
        Iterator<Block> remaining = blocks.iterator();
        Map<AddField, Block> columns = Maps.toMap(EnumSet.allOf(AddField.class), _ -> remaining.next());
        Block paths = columns.get(AddField.PATH);
        checkArgument(paths.getPositionCount() <= MAX_SIZE, "Too many files for a chunk");
        if (Nulls.any(paths) || Nulls.any(columns.get(AddField.SIZE))) {
            throw new MalformedException("an add action has no path or no size");
        }

        pathHashes = new long[paths.getPositionCount()];
        for (int position = 0; position < pathHashes.length; position++) {
            pathHashes[position] = FileKeySet.pathHash(FileKeySet.key(root, VARCHAR.getSlice(paths, position))) | position;
        }
        hold(Maps.transformValues(Maps.filterValues(columns, block -> !Nulls.all(block)), Plain::new));
    }

    /**
     * Compresses the columns, unless they are. Other threads may read meanwhile.
     */
    synchronized void pack()
    {
        hold(Maps.transformEntries(fields, (field, values) -> values instanceof Plain ? new PackedBlock(field.type(), values.unpack()) : values));
    }

    private void hold(Map<AddField, Values> values)
    {
        fields = Maps.immutableEnumMap(values);
        ownBytes = OVERHEAD_BYTES + sizeOf(pathHashes) + fields.values().stream().mapToLong(Values::retainedBytes).sum();
    }

    public int size()
    {
        return pathHashes.length;
    }

    /**
     * Decompresses a field. Use a {@link ChunkView} to do that once for many files.
     */
    public Block unpack(AddField field)
    {
        Values values = fields.get(field);
        return values == null ? RunLengthEncodedBlock.create(field.type(), null, size()) : values.unpack();
    }

    public boolean hasAny(AddField field)
    {
        return fields.containsKey(field);
    }

    public Derivations derived()
    {
        return derived;
    }

    public long retainedBytes()
    {
        return ownBytes + derived.retainedBytes();
    }

    long[] pathHashes()
    {
        return sortedHashes.get();
    }

    private long[] sortHashes()
    {
        Arrays.sort(pathHashes);
        return pathHashes;
    }
}
