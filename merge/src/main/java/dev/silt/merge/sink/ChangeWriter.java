package dev.silt.merge.sink;

import com.google.common.collect.ImmutableList;
import dev.silt.merge.file.FileLayout;
import dev.silt.merge.file.RowWriter;
import dev.silt.merge.file.WriteContext;
import dev.silt.metadata.action.ChangeFile;
import dev.silt.metadata.schema.ChangeColumns;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.TableSchema;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.split.FileReader;
import io.airlift.slice.Slice;
import io.trino.spi.Page;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.RunLengthEncodedBlock;
import org.roaringbitmap.RoaringBitmap;

import java.util.List;
import java.util.stream.IntStream;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.lang.Math.toIntExact;

/**
 * Writes the rows of the change data feed. Readers take a commit's changes from these files alone, so every sink of a MERGE writes all of its own.
 */
final class ChangeWriter
{
    private static final int FILES_READ_AT_ONCE = 4;

    private final WriteContext context;
    private final RowWriter writer;

    ChangeWriter(WriteContext context)
    {
        this.context = context;
        this.writer = new RowWriter(context, FileLayout.forChanges(context.definition()));
    }

    void write(Page rows, Slice changeType)
    {
        append(rows.appendColumn(RunLengthEncodedBlock.create(VARCHAR, changeType, rows.getPositionCount())));
    }

    /**
     * Reads the old rows back, since the engine passes on only their positions.
     */
    List<ChangeFile> finish(List<DeletedRows.FileRows> files)
    {
        TableSchema schema = context.definition().schema();
        List<Column> columns = ImmutableList.<Column>builder().addAll(schema.columns()).add(Column.hidden("$position", "long", Column.Role.POSITION)).build();
        FileReader reader = new FileReader(context.store(), schema.mapping(), columns, context.options().parquetReader());
        ReadAhead.map(files.iterator(), FILES_READ_AT_ONCE, file -> {
            file.read(reader, file.positions(), page -> writeOldRows(page, file.updated()));
            return file;
        }).drain(_ -> {});
        return writer.finish().stream().map(add -> new ChangeFile(add.file())).toList();
    }

    synchronized void abort()
    {
        writer.abort();
    }

    private void writeOldRows(Page page, RoaringBitmap updated)
    {
        int last = page.getChannelCount() - 1;
        BlockBuilder types = VARCHAR.createBlockBuilder(null, page.getPositionCount());
        for (int row = 0; row < page.getPositionCount(); row++) {
            VARCHAR.writeSlice(types, updated.contains(toIntExact(BIGINT.getLong(page.getBlock(last), row))) ? ChangeColumns.PRE_IMAGE : ChangeColumns.DELETE);
        }
        append(page.getColumns(IntStream.range(0, last).toArray()).appendColumn(types.build()));
    }

    private synchronized void append(Page page)
    {
        writer.write(page);
    }
}
