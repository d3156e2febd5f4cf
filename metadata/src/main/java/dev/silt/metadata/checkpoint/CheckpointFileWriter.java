package dev.silt.metadata.checkpoint;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.RemoveFile;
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
    private final AddColumn add;
    private final List<Field> columns;
    private final List<Type> types;
    private final ParquetWriter writer;
    private final List<JsonNode> pending = new ArrayList<>();
    private long actionCount;

    public enum Content
    {
        V1,
        /**
         * The main file of a V2 checkpoint.
         */
        V2,
        SIDECAR,
    }

    public CheckpointFileWriter(OutputStream output, AddColumn add, Content content, CompressionCodec codec)
    {
        ImmutableList.Builder<Field> fields = ImmutableList.<Field>builder().add(add.field(), CheckpointSchema.REMOVE);
        if (content != Content.SIDECAR) {
            fields.add(CheckpointSchema.METADATA, CheckpointSchema.PROTOCOL, CheckpointSchema.TRANSACTION, CheckpointSchema.DOMAIN);
        }
        if (content == Content.V2) {
            fields.add(CheckpointSchema.CHECKPOINT_METADATA, CheckpointSchema.SIDECAR);
        }
        this.add = add;
        this.columns = fields.build();
        this.types = columns.stream().map(Field::type).collect(toImmutableList());
        this.writer = new ParquetLayout(columns).newWriter(output, OPTIONS, codec);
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
        Block[] blocks = types.stream().map(type -> RunLengthEncodedBlock.create(type, null, group.size())).toArray(Block[]::new);
        blocks[0] = add.toBlock(group);
        write(new Page(blocks));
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

    private void flush()
    {
        if (pending.isEmpty()) {
            return;
        }
        Block[] blocks = new Block[columns.size()];
        for (int i = 0; i < blocks.length; i++) {
            String key = columns.get(i).name();
            blocks[i] = JsonBlocks.toBlock(types.get(i), Lists.transform(pending, line -> line.path(key)));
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
