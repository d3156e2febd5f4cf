package dev.silt.merge.sink;

import dev.silt.split.MergeRow;
import io.airlift.slice.Slice;
import io.trino.spi.block.Block;
import org.roaringbitmap.RoaringBitmap;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

import static io.trino.spi.block.RowBlock.getRowFieldsFromBlock;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarbinaryType.VARBINARY;
import static java.lang.Math.toIntExact;

/**
 * The positions that a sink has been told to delete, as a bitmap for each file.
 */
final class DeletedRows
{
    private final Map<Slice, RoaringBitmap> byFile = new LinkedHashMap<>();

    record FileRows(MergeRow target, RoaringBitmap positions) {}

    void add(Block rowIds, int[] rows, int count)
    {
        List<Block> fields = getRowFieldsFromBlock(rowIds);
        Block files = fields.get(MergeRow.FILE_FIELD);
        Block positions = fields.get(MergeRow.POSITION_FIELD);
        Slice previous = null;
        RoaringBitmap bitmap = null;
        for (int i = 0; i < count; i++) {
            Slice file = VARBINARY.getSlice(files, rows[i]);
            if (!file.equals(previous)) {
                previous = file;
                bitmap = byFile.get(file);
                if (bitmap == null) {
                    bitmap = new RoaringBitmap();
                    byFile.put(file.copy(), bitmap);
                }
            }
            bitmap.add(toIntExact(BIGINT.getLong(positions, rows[i])));
        }
    }

    List<FileRows> files()
    {
        return byFile.entrySet().stream().map(entry -> new FileRows(MergeRow.decode(entry.getKey()), entry.getValue())).toList();
    }
}
