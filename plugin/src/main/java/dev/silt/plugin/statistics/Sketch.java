package dev.silt.plugin.statistics;

import io.airlift.slice.Slice;
import io.airlift.stats.cardinality.HyperLogLog;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;

/**
 * What is known of the values of one column.
 *
 * @param summary a serialized HyperLogLog, whose estimate is {@code distinctValues}
 * @param bytes the size of all values, for types of variable width
 * @param rows how many were counted; Trino's own connector does not say
 */
record Sketch(Slice summary, long distinctValues, OptionalLong bytes, OptionalLong rows)
{
    // As in the engine's aggregation, since sketches of different sizes do not merge
    private static final int BUCKETS = 4096;
    private static final double NOTABLE_GROWTH = 1.05;

    /**
     * @param summary absent when there were only nulls
     */
    static Sketch of(Optional<Slice> summary, OptionalLong bytes, OptionalLong rows)
    {
        HyperLogLog values = HyperLogLog.newInstance(BUCKETS);
        summary.map(HyperLogLog::newInstance).ifPresent(values::mergeWith);
        return new Sketch(values.serialize(), values.cardinality(), bytes, rows);
    }

    static Sketch sum(List<Sketch> parts)
    {
        HyperLogLog values = HyperLogLog.newInstance(BUCKETS);
        parts.forEach(part -> values.mergeWith(HyperLogLog.newInstance(part.summary)));
        return new Sketch(values.serialize(), values.cardinality(), sum(parts, Sketch::bytes), sum(parts, Sketch::rows));
    }

    /**
     * The same values, taken to stand for a number of rows.
     */
    Sketch scaledTo(long newRows)
    {
        OptionalLong newBytes = bytes.isPresent() && rows.orElse(0) > 0 ? OptionalLong.of(Math.round((double) bytes.getAsLong() * newRows / rows.getAsLong())) : bytes;
        return new Sketch(summary, distinctValues, newBytes, OptionalLong.of(newRows));
    }

    boolean hasOutgrown(Sketch earlier)
    {
        return distinctValues > earlier.distinctValues * NOTABLE_GROWTH || rows.orElse(0) > earlier.rows.orElse(0) * NOTABLE_GROWTH;
    }

    private static OptionalLong sum(List<Sketch> parts, Function<Sketch, OptionalLong> value)
    {
        return parts.stream().map(value).allMatch(OptionalLong::isPresent) ? OptionalLong.of(parts.stream().map(value).mapToLong(OptionalLong::getAsLong).sum()) : OptionalLong.empty();
    }
}
