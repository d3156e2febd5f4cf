package dev.silt.merge.cluster;

import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.DictionaryBlock;
import io.trino.spi.block.LongArrayBlock;
import org.junit.jupiter.api.Test;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static org.assertj.core.api.Assertions.assertThat;

final class TestSortedPages
{
    private static final int ROWS = 8000;
    private static final int WIDE = 30_000;

    @Test
    void aRepeatedLongValueDoesNotMakeAHugePage()
    {
        BlockBuilder words = VARCHAR.createBlockBuilder(null, ROWS);
        IntStream.range(0, ROWS).forEach(word -> VARCHAR.writeString(words, word == 0 ? "x".repeat(WIDE) : "y"));
        Block keys = new LongArrayBlock(ROWS, Optional.empty(), LongStream.range(0, ROWS).map(row -> -row).toArray());
        Block zeros = new LongArrayBlock(ROWS, Optional.empty(), new long[ROWS]);
        Page page = new Page(DictionaryBlock.create(ROWS, words.build(), new int[ROWS]), zeros, keys, zeros);

        List<Long> order = new ArrayList<>();
        new SortedPages(List.of(page)).drain(List.of(VARCHAR, BIGINT, BIGINT, BIGINT), sorted -> {
            assertThat(sorted.getSizeInBytes()).isLessThan((1 << 20) + 2 * WIDE);
            IntStream.range(0, sorted.getPositionCount()).forEach(row -> order.add(RowCursor.key(sorted, row, 1)));
        });
        assertThat(order).hasSize(ROWS).isSorted().doesNotHaveDuplicates();
    }
}
