package dev.silt.plugin.statistics;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import dev.silt.metadata.schema.Column;
import io.airlift.slice.Slice;
import io.trino.spi.block.Block;
import io.trino.spi.statistics.ColumnStatisticMetadata;
import io.trino.spi.statistics.ColumnStatisticType;
import io.trino.spi.statistics.ComputedStatistics;
import io.trino.spi.statistics.TableStatisticType;
import io.trino.spi.statistics.TableStatisticsMetadata;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.CharType;
import io.trino.spi.type.HyperLogLogType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarbinaryType;
import io.trino.spi.type.VarcharType;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TypeUtils.readNativeValue;
import static java.util.Locale.ENGLISH;

/**
 * The aggregations that the engine computes for sketches, and their results.
 */
final class Aggregations
{
    private Aggregations() {}

    static boolean canCount(Type type)
    {
        return type.isOrderable() && !(type instanceof ArrayType) && !(type instanceof RowType);
    }

    /**
     * @param types by the engine's name for a column
     */
    static TableStatisticsMetadata request(Map<String, Type> types, List<String> groupBy)
    {
        ImmutableSet.Builder<ColumnStatisticMetadata> aggregations = ImmutableSet.builder();
        types.forEach((name, type) -> {
            aggregations.add(summary(name));
            if (type instanceof VarcharType || type instanceof CharType || type instanceof VarbinaryType) {
                aggregations.add(size(name));
            }
        });
        return new TableStatisticsMetadata(aggregations.build(), ImmutableSet.of(TableStatisticType.ROW_COUNT), groupBy);
    }

    static long rowCount(Collection<ComputedStatistics> groups)
    {
        return groups.stream().mapToLong(Aggregations::rowCount).sum();
    }

    /**
     * By physical name, for those of the columns that were counted.
     */
    static Map<String, Sketch> sketches(Collection<Column> columns, Collection<ComputedStatistics> groups)
    {
        ImmutableMap.Builder<String, Sketch> sketches = ImmutableMap.builder();
        for (Column column : columns) {
            String name = column.name().toLowerCase(ENGLISH);
            List<Sketch> parts = groups.stream().filter(group -> group.getColumnStatistics().containsKey(summary(name))).map(group -> sketch(name, group)).toList();
            if (!parts.isEmpty()) {
                sketches.put(column.root().physicalName(), parts.size() == 1 ? parts.getFirst() : Sketch.sum(parts));
            }
        }
        return sketches.buildOrThrow();
    }

    private static Sketch sketch(String name, ComputedStatistics group)
    {
        Block summary = group.getColumnStatistics().get(summary(name));
        Block size = group.getColumnStatistics().get(size(name));
        return Sketch.of(
                Optional.ofNullable((Slice) readNativeValue(HyperLogLogType.HYPER_LOG_LOG, summary, 0)),
                size == null ? OptionalLong.empty() : OptionalLong.of(size.isNull(0) ? 0 : BIGINT.getLong(size, 0)),
                OptionalLong.of(rowCount(group)));
    }

    private static long rowCount(ComputedStatistics group)
    {
        return BIGINT.getLong(group.getTableStatistics().get(TableStatisticType.ROW_COUNT), 0);
    }

    private static ColumnStatisticMetadata summary(String name)
    {
        return new ColumnStatisticMetadata(name, ColumnStatisticType.NUMBER_OF_DISTINCT_VALUES_SUMMARY);
    }

    private static ColumnStatisticMetadata size(String name)
    {
        return new ColumnStatisticMetadata(name, ColumnStatisticType.TOTAL_SIZE_IN_BYTES);
    }
}
