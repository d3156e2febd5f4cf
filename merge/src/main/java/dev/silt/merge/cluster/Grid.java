package dev.silt.merge.cluster;

import com.google.common.collect.ImmutableList;
import dev.silt.metadata.schema.Column;
import io.airlift.slice.SizeOf;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.ValueBlock;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

import static io.trino.spi.type.IntegerType.INTEGER;

/**
 * Gives each row of some files a key on a curve, and cuts the keys into slices that each become a file. All workers share it.
 *
 * @param quantiles for each column
 * @param cuts the first key of each slice but the first
 */
public record Grid(Curve curve, List<Column> columns, List<Block> quantiles, List<Long> cuts)
{
    public static final int MAX_COLUMNS = 8;

    private static final int PLACE_BITS = 48;
    // Equal rows are told apart by their file, so that one frequent value can fill several slices
    private static final int FILE_BITS = 15;

    /**
     * From a sample that holds the columns, and then the number of each row's file.
     */
    static Grid of(Curve curve, List<Column> columns, Page sample, int slices)
    {
        int marks = columns.size() == 1 ? Math.max(4096, 8 * slices) : 1024;
        List<Block> quantiles = IntStream.range(0, columns.size()).mapToObj(axis -> Axis.quantiles(columns.get(axis).type(), (ValueBlock) sample.getBlock(axis), marks)).toList();
        Block files = sample.getBlock(columns.size());
        long[] keys = new Grid(curve, columns, quantiles, ImmutableList.of()).keys(sample, row -> INTEGER.getInt(files, row));
        Arrays.sort(keys);
        return new Grid(curve, columns, quantiles, Cuts.of(keys, slices));
    }

    /**
     * The keys of a page that starts with the columns.
     */
    public long[] keys(Page page, IntUnaryOperator fileOfRow)
    {
        int bits = columns.size() == 1 ? 20 : Math.min(11, PLACE_BITS / columns.size());
        int[][] axes = new int[columns.size()][];
        Arrays.setAll(axes, axis -> Axis.coordinates(columns.get(axis).type(), quantiles.get(axis), page.getBlock(axis), bits));
        int[] cell = new int[axes.length];
        long[] keys = new long[page.getPositionCount()];
        for (int row = 0; row < keys.length; row++) {
            for (int axis = 0; axis < cell.length; axis++) {
                cell[axis] = axes[axis][row];
            }
            keys[row] = curve.place(cell, bits) << FILE_BITS | (fileOfRow.applyAsInt(row) & ((1 << FILE_BITS) - 1));
        }
        return keys;
    }

    public int slice(long key)
    {
        int index = Collections.binarySearch(cuts, key);
        return index >= 0 ? index + 1 : -index - 1;
    }

    public long retainedBytes()
    {
        return quantiles.stream().mapToLong(Block::getRetainedSizeInBytes).sum() + cuts.size() * (long) SizeOf.LONG_INSTANCE_SIZE;
    }
}
