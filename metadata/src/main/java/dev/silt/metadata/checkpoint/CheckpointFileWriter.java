package dev.silt.metadata.checkpoint;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.RemoveFile;
import dev.silt.metadata.index.AddField;
import dev.silt.metadata.index.FileChunk;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.parquet.ParquetLayout;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.JsonBlocks;
import io.airlift.units.DataSize;
import io.trino.parquet.writer.ParquetWriter;
import io.trino.parquet.writer.ParquetWriterOptions;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.type.Type;
import org.apache.parquet.format.CompressionCodec;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.airlift.units.DataSize.Unit.MEGABYTE;
import static io.trino.spi.type.BooleanType.BOOLEAN;

/**
 * Encodes actions as the rows of a Parquet checkpoint, a chunk at a time.
 */
public final class CheckpointFileWriter
{
    // Small row groups bound the writer's memory, and readers decode them in parallel
    private static final ParquetWriterOptions OPTIONS = ParquetWriterOptions.builder()
            .setMaxBlockSize(DataSize.of(32, MEGABYTE))
            .setMaxRowGroupRowCount(64 * FileChunk.MAX_SIZE)
            .setUseDeltaLengthByteArrayEncoding(false)
            .build();
    private static final Field ADD = AddField.ROW.withChildren(ImmutableList.<Field>builder().addAll(AddField.ROW.children()).add(CheckpointSchema.DATA_CHANGE).build());
    private static final List<Field> COLUMNS = ImmutableList.of(
            ADD,
            CheckpointSchema.REMOVE,
            CheckpointSchema.METADATA,
            CheckpointSchema.PROTOCOL,
            CheckpointSchema.TRANSACTION,
            CheckpointSchema.DOMAIN);
    private static final List<Type> TYPES = COLUMNS.stream().map(Field::type).collect(toImmutableList());

    private final ParquetWriter writer;
    private final List<JsonNode> pending = new ArrayList<>();
    private long actionCount;
    private long fileCount;

    public CheckpointFileWriter(OutputStream output)
    {
        writer = new ParquetLayout(COLUMNS).newWriter(output, OPTIONS, CompressionCodec.ZSTD);
    }

    public void write(Action action)
    {
        ObjectNode line = ActionJson.toLine(action);
        if (action instanceof RemoveFile) {
            line.withObjectProperty(action.key()).put(CheckpointSchema.DATA_CHANGE.name(), false);
        }
        pending.add(line);
        if (pending.size() == FileChunk.MAX_SIZE) {
            flush();
        }
    }

    public void write(FileGroup group)
    {
        flush();
        int[] positions = group.positions();
        List<Block> fields = new ArrayList<>();
        for (AddField field : AddField.values()) {
            fields.add(group.chunk().unpack(field).copyPositions(positions, 0, positions.length));
        }
        fields.add(RunLengthEncodedBlock.create(BOOLEAN, false, positions.length));
        Block[] blocks = TYPES.stream().map(type -> RunLengthEncodedBlock.create(type, null, positions.length)).toArray(Block[]::new);
        blocks[COLUMNS.indexOf(ADD)] = RowBlock.fromFieldBlocks(positions.length, fields.toArray(Block[]::new));
        write(new Page(blocks));
        fileCount += positions.length;
    }

    public void finish()
            throws IOException
    {
        flush();
        writer.close();
    }

    public long actionCount()
    {
        return actionCount;
    }

    public long fileCount()
    {
        return fileCount;
    }

    private void flush()
    {
        if (pending.isEmpty()) {
            return;
        }
        Block[] blocks = new Block[COLUMNS.size()];
        for (int i = 0; i < blocks.length; i++) {
            String key = COLUMNS.get(i).name();
            blocks[i] = JsonBlocks.toBlock(TYPES.get(i), Lists.transform(pending, line -> line.path(key)));
        }
        write(new Page(blocks));
        pending.clear();
    }

    private void write(Page page)
    {
        try {
            writer.write(page);
            actionCount += page.getPositionCount();
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
