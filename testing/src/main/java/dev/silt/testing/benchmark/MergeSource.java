package dev.silt.testing.benchmark;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** One file of {@code count} keys in no order, one from each stretch of {@code stride} keys after {@code firstKey}. */
record MergeSource(RowShape shape, long firstKey, int count, long stride)
        implements TableContent
{
    /** Half are the target's last keys, and half are new. */
    static MergeSource recent(KeyedTable target, int count)
    {
        return new MergeSource(changed(target.shape()), Math.max(0, target.rowCount() - count / 2), count, 1);
    }

    static MergeSource scattered(KeyedTable target, int count)
    {
        return new MergeSource(changed(target.shape()), 0, count, Math.max(1, target.rowCount() / count));
    }

    private static RowShape changed(RowShape shape)
    {
        return new RowShape(shape.width(), shape.keyType(), shape.seed(), true);
    }

    @Override
    public List<Column> columns()
    {
        return shape.columns();
    }

    @Override
    public int files()
    {
        return 1;
    }

    @Override
    public Stream<List<Object>> rows(int file)
    {
        Random random = new Random(shape.seed());
        List<Long> keys = new ArrayList<>();
        for (int index = 0; index < count; index++) {
            keys.add(firstKey + index * stride + random.nextLong(stride));
        }
        Collections.shuffle(keys, random);
        return keys.stream().map(shape::row);
    }
}
