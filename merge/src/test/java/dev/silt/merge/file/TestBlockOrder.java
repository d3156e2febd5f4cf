package dev.silt.merge.file;

import com.google.common.collect.ImmutableList;
import dev.silt.metadata.schema.Micros;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Int128;
import io.trino.spi.type.SmallintType;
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
        check(REAL, () -> (long) Float.floatToRawIntBits(doubles.get(random.nextInt(doubles.size())).floatValue()));
        check(SmallintType.SMALLINT, () -> random.nextLong(-9, 9));
        check(DecimalType.createDecimalType(38), () -> Int128.valueOf(random.nextLong(-2, 2), random.nextLong(-2, 2)));
        check(DOUBLE, () -> doubles.get(random.nextInt(doubles.size())));
        check(TimestampWithTimeZoneType.TIMESTAMP_TZ_MICROS, () -> Micros.toNative(TimestampWithTimeZoneType.TIMESTAMP_TZ_MICROS, random.nextLong(-5000, 5000)));
        check(VARCHAR, () -> utf8Slice(random.ints(random.nextInt(11), 0, 3).mapToObj(index -> "\0aé".substring(index, index + 1)).collect(joining())));
    }

    private static void check(Type type, Supplier<Object> values)
    {
        BlockBuilder builder = type.createBlockBuilder(null, 100);
        Stream.generate(values).limit(100).forEach(value -> writeNativeValue(type, builder, value));
        ValueBlock block = builder.buildValueBlock().getRegion(3, 90);
        long[] prefixes = BlockOrder.prefixes(type, block, IntStream.range(0, block.getPositionCount()).toArray());
        for (int left = 0; left < prefixes.length; left++) {
            for (int right = 0; right < prefixes.length; right++) {
                if (prefixes[left] != prefixes[right] || BlockOrder.isPrefixExact(block, left)) {
                    assertThat(Long.compare(prefixes[left], prefixes[right])).as("%s", type).isEqualTo(Integer.signum(BlockOrder.compare(type, block, left, block, right)));
                }
            }
        }
    }
}
