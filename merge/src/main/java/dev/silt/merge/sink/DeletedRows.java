package dev.silt.merge.sink;

import com.google.common.collect.ImmutableList;
import dev.silt.split.FileReader;
import dev.silt.split.MergeRow;
import io.airlift.slice.Slice;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import org.roaringbitmap.RoaringBitmap;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

import static io.trino.spi.block.RowBlock.getRowFieldsFromBlock;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarbinaryType.VARBINARY;
import static java.lang.Math.toIntExact;

/**
 * The positions that a sink has been told to delete, as a bitmap for each file.
 */
final class DeletedRows
{
    private final Map<Slice, FileRows> byFile = new LinkedHashMap<>();

    /**
     * @param updated those of the positions whose rows live on in a new file
     */
    record FileRows(MergeRow target, RoaringBitmap positions, RoaringBitmap updated)
    {
        void read(FileReader reader, RoaringBitmap wanted, Consumer<Page> consumer)
        {
            FileCopies.read(reader, target.file().orElseThrow(), wanted, consumer);
        }
    }

    void add(Block rowIds, IntArrayList rows, boolean updated)
    {
        if (rows.isEmpty()) {
            return;
        }
        List<Block> fields = getRowFieldsFromBlock(rowIds);
        Block files = fields.get(MergeRow.FILE_FIELD);
        Block positions = fields.get(MergeRow.POSITION_FIELD);
        Slice previous = null;
        FileRows target = null;
        for (int i = 0; i < rows.size(); i++) {
            Slice file = VARBINARY.getSlice(files, rows.getInt(i));
            if (!file.equals(previous)) {
                previous = file;
                target = byFile.get(file);
                if (target == null) {
                    target = new FileRows(MergeRow.decode(file), new RoaringBitmap(), new RoaringBitmap());
                    byFile.put(file.copy(), target);
                }
            }
            int position = toIntExact(BIGINT.getLong(positions, rows.getInt(i)));
            target.positions().add(position);
            if (updated) {
                target.updated().add(position);
            }
        }
    }

    List<FileRows> files()
    {
        return ImmutableList.copyOf(byFile.values());
    }
}
