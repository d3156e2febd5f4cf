package dev.silt.merge.cluster;

import com.google.common.collect.ImmutableList;
import dev.silt.metadata.schema.Column;
import io.trino.spi.Page;
import io.trino.spi.block.IntArrayBlock;
import io.trino.spi.block.LongArrayBlock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;

import static io.trino.spi.type.BigintType.BIGINT;
import static org.assertj.core.api.Assertions.assertThat;

final class TestCurves
{
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4})
    void testHilbertCurveStepsToANeighbourThroughAllCells(int axes)
    {
        int bits = 3;
        int[][] path = new int[1 << (axes * bits)][];
        for (int number = 0; number < path.length; number++) {
            int digits = number;
            int[] cell = IntStream.range(0, axes).map(axis -> digits >>> (axis * bits) & ((1 << bits) - 1)).toArray();
            path[(int) Curve.HILBERT.place(cell.clone(), bits)] = cell;
        }
        assertThat(Arrays.asList(path)).doesNotContainNull();
        for (int place = 1; place < path.length; place++) {
            int[] from = path[place - 1];
            int[] to = path[place];
            assertThat(IntStream.range(0, axes).map(axis -> Math.abs(from[axis] - to[axis])).sum()).isEqualTo(1);
        }
    }

    @Test
    void testZOrderInterleavesBits()
    {
        assertThat(Curve.Z_ORDER.place(new int[] {0b110, 0b011}, 3)).isEqualTo(0b10_11_01);
    }

    @ParameterizedTest
    @EnumSource
    void testNoValueIsInMoreThanTwentyOfHundredSlices(Curve curve)
    {
        List<Column> columns = ImmutableList.of(Column.hidden("x", "long", Column.Role.DATA), Column.hidden("y", "long", Column.Role.DATA));
        for (int seed = 0; seed < 5; seed++) {
            Random random = new Random(seed);
            Grid grid = Grid.of(curve, columns, points(random, 20_000), 100);
            Page rows = points(random, 100_000);
            long[] keys = grid.keys(rows, _ -> 0);
            for (int axis = 0; axis < 2; axis++) {
                Map<Integer, LongSummaryStatistics> slices = new HashMap<>();
                for (int row = 0; row < keys.length; row++) {
                    slices.computeIfAbsent(grid.slice(keys[row]), _ -> new LongSummaryStatistics()).accept(BIGINT.getLong(rows.getBlock(axis), row));
                }
                assertThat(slices.values()).hasSize(100).allSatisfy(slice -> {
                    assertThat(slice.getCount()).isBetween(500L, 1600L);
                    assertThat(slices.values()).filteredOn(other -> other.getMin() <= slice.getMin() && slice.getMin() <= other.getMax()).hasSizeLessThanOrEqualTo(20);
                });
            }
        }
    }

    @Test
    void testCutsAscendWhateverTheKeys()
    {
        Random random = new Random(1);
        for (int round = 0; round < 2000; round++) {
            long[] keys = random.longs(random.nextInt(200), 0, 1L << (1 + random.nextInt(20))).map(key -> key * key).sorted().toArray();
            int slices = 1 + random.nextInt(60);
            assertThat(Cuts.of(keys, slices)).isSorted().doesNotHaveDuplicates().hasSizeLessThan(slices);
        }
    }

    private static Page points(Random random, int count)
    {
        return new Page(
                new LongArrayBlock(count, Optional.empty(), random.longs(count).toArray()),
                new LongArrayBlock(count, Optional.empty(), random.doubles(count).mapToLong(value -> (long) Math.exp(10 + 30 * value)).toArray()),
                new IntArrayBlock(count, Optional.empty(), new int[count]));
    }
}
