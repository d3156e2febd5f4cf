package dev.silt.metadata.index;

import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.action.DeletionVectorDescriptor;
import dev.silt.metadata.schema.JsonBlocks;
import io.airlift.slice.Slice;
import io.trino.spi.block.Block;
import io.trino.spi.block.SqlMap;

import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * One thread's access to the files of a chunk. Each field is decompressed when it is first used.
 */
public final class ChunkView
{
    private final FileChunk chunk;
    private final Block[] blocks = new Block[AddField.ROW.children().size()];

    public ChunkView(FileChunk chunk)
    {
        this.chunk = chunk;
    }

    public Slice path(int position)
    {
        return VARCHAR.getSlice(block(AddField.PATH), position);
    }

    public Map<String, String> partitionValues(int position)
    {
        return map(AddField.PARTITION_VALUES, position);
    }

    public Optional<DeletionVectorDescriptor> deletionVector(int position)
    {
        Block vectors = block(AddField.DELETION_VECTOR);
        if (vectors.isNull(position)) {
            return Optional.empty();
        }
        return Optional.of(DeletionVectorDescriptor.fromJson(JsonBlocks.toJson(AddField.DELETION_VECTOR.type(), vectors, position)));
    }

    public long size(int position)
    {
        return number(AddField.SIZE, position).orElseThrow();
    }

    public DataFile dataFile(int position)
    {
        return new DataFile(
                path(position).toStringUtf8(),
                size(position),
                number(AddField.MODIFICATION_TIME, position).orElse(0),
                partitionValues(position),
                deletionVector(position),
                number(AddField.BASE_ROW_ID, position),
                number(AddField.DEFAULT_ROW_COMMIT_VERSION, position));
    }

    public AddFile addFile(int position)
    {
        return new AddFile(dataFile(position), false, text(AddField.STATS, position), map(AddField.TAGS, position), text(AddField.CLUSTERING_PROVIDER, position));
    }

    private OptionalLong number(AddField field, int position)
    {
        Block block = block(field);
        return block.isNull(position) ? OptionalLong.empty() : OptionalLong.of(BIGINT.getLong(block, position));
    }

    private Optional<String> text(AddField field, int position)
    {
        Block block = block(field);
        return block.isNull(position) ? Optional.empty() : Optional.of(VARCHAR.getSlice(block, position).toStringUtf8());
    }

    private Map<String, String> map(AddField field, int position)
    {
        Block block = block(field);
        return block.isNull(position) ? ImmutableMap.of() : JsonBlocks.toMap((SqlMap) field.type().getObject(block, position));
    }

    @SuppressWarnings("EnumOrdinal") // this runs for each field of each file
    private Block block(AddField field)
    {
        if (blocks[field.ordinal()] == null) {
            blocks[field.ordinal()] = chunk.unpack(field);
        }
        return blocks[field.ordinal()];
    }
}
