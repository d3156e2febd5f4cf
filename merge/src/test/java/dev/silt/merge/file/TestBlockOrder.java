package dev.silt.merge.file;

import com.google.common.collect.ImmutableList;
import dev.silt.metadata.schema.Micros;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;
import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.DoubleType.DOUBLE;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.RealType.REAL;
import static io.trino.spi.type.TypeUtils.writeNativeValue;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

final class TestBlockOrder
{
    @Test
    void testPrefixesNeverContradictTheOrder()
    {
        Random random = new Random(1);
        List<Double> doubles = ImmutableList.of(Double.NaN, Double.longBitsToDouble(-1), Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY, -0.0, 0.0, -1.5, -2.5, 1.5);
        check(BIGINT, random::nextLong);
        check(INTEGER, () -> (long) random.nextInt());
        check(REAL, () -> (long) Float.floatToIntBits((float) random.nextGaussian()));
        check(DOUBLE, () -> doubles.get(random.nextInt(doubles.size())));
        check(TimestampWithTimeZoneType.TIMESTAMP_TZ_MICROS, () -> Micros.toNative(TimestampWithTimeZoneType.TIMESTAMP_TZ_MICROS, random.nextLong(-5000, 5000)));
        check(VARCHAR, () -> utf8Slice(random.ints(random.nextInt(11), 0, 3).mapToObj(index -> "\0aé".substring(index, index + 1)).collect(joining())));
    }

    private static void check(Type type, Supplier<Object> values)
    {
        BlockBuilder builder = type.createBlockBuilder(null, 100);
        Stream.generate(values).limit(100).forEach(value -> writeNativeValue(type, builder, value));
        ValueBlock block = builder.buildValueBlock().getRegion(3, 90);
        List<Long> prefixes = IntStream.range(0, block.getPositionCount()).boxed()
                .sorted((left, right) -> BlockOrder.compare(type, block, left, block, right))
                .map(position -> BlockOrder.prefix(type, block, position))
                .toList();
        assertThat(prefixes).as("%s", type).isSorted();
    }
}
