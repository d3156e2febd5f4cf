package dev.silt.plugin.statistics;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSortedMap;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.schema.Column;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The sketches of a table's columns.
 *
 * @param identity of the table that was counted; Trino's own connector does not say
 * @param analyzedUntil every file up to this modification time has been counted
 * @param columns by physical name, which a dropped column shares with no later one
 * @param restricted whether ANALYZE chose these columns, so that writes add no others
 */
record ExtendedStatistics(Optional<String> identity, Instant analyzedUntil, Map<String, Sketch> columns, boolean restricted)
{
    private static final int BYTES_PER_SKETCH = 256;

    ExtendedStatistics
    {
        columns = ImmutableSortedMap.copyOf(columns, String.CASE_INSENSITIVE_ORDER);
    }

    static ExtendedStatistics of(TableDefinition table, Instant analyzedUntil, Map<String, Sketch> columns, boolean restricted)
    {
        return new ExtendedStatistics(Optional.of(identityOf(table)), analyzedUntil, columns, restricted);
    }

    /**
     * Replacing a table keeps its id, and renews its time of creation.
     */
    static String identityOf(TableDefinition table)
    {
        return table.metadata().id() + "@" + createdTime(table).toEpochMilli();
    }

    static Instant createdTime(TableDefinition table)
    {
        return Instant.ofEpochMilli(ActionJson.parse("metaData", table.metadata().otherFields()).path("createdTime").asLong());
    }

    boolean isOf(TableDefinition table)
    {
        return identity.equals(Optional.of(identityOf(table)));
    }

    Optional<Sketch> find(Column column)
    {
        return column.path().isEmpty() ? Optional.ofNullable(columns.get(column.root().physicalName())) : Optional.empty();
    }

    ExtendedStatistics plus(ExtendedStatistics written)
    {
        Map<String, Sketch> sums = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        sums.putAll(columns);
        written.columns.forEach((name, sketch) -> {
            if (!restricted || columns.containsKey(name)) {
                sums.merge(name, sketch, (left, right) -> Sketch.sum(ImmutableList.of(left, right)));
            }
        });
        return new ExtendedStatistics(written.identity, Comparators.max(analyzedUntil, written.analyzedUntil), sums, restricted);
    }

    boolean hasOutgrown(ExtendedStatistics earlier)
    {
        return columns.entrySet().stream().anyMatch(column -> !earlier.columns.containsKey(column.getKey()) || column.getValue().hasOutgrown(earlier.columns.get(column.getKey())));
    }

    long retainedBytes()
    {
        return columns.values().stream().mapToLong(sketch -> BYTES_PER_SKETCH + sketch.summary().getRetainedSize()).sum();
    }
}
