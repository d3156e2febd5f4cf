package dev.silt.metadata.skipping;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.type.TypeUtils;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * Aggregates over all rows of some files, from the log alone.
 *
 * @param groupBy partition columns
 */
public record LogAggregation(List<Column> groupBy, List<LogAggregate> aggregates)
{
    public LogAggregation
    {
        groupBy = ImmutableList.copyOf(groupBy);
        aggregates = ImmutableList.copyOf(aggregates);
    }

    public boolean isPossible()
    {
        return groupBy.stream().allMatch(column -> column.role() == Column.Role.PARTITION && !TypeUtils.typeHasNaN(column.type()))
                && aggregates.stream().allMatch(LogAggregate::isPossible);
    }

    /**
     * Rows of native values, the grouping columns first. Empty unless every value is exact.
     */
    public Optional<List<List<Object>>> evaluate(TableStore store, CloseableIterator<FileGroup> files)
    {
        Set<Column> columns = Stream.concat(groupBy.stream(), aggregates.stream().flatMap(aggregate -> aggregate.column().stream())).collect(toImmutableSet());
        Map<List<Object>, List<LogAggregate.Accumulator>> groups = new LinkedHashMap<>();
        Function<List<Object>, List<LogAggregate.Accumulator>> newGroup = _ -> aggregates.stream().map(LogAggregate::newAccumulator).toList();
        if (groupBy.isEmpty()) {
            groups.computeIfAbsent(ImmutableList.of(), newGroup);
        }
        try (CloseableIterator<Map.Entry<FileGroup, ChunkStatistics>> chunks = ChunkStatistics.attach(store, files, columns)) {
            while (chunks.hasNext()) {
                Map.Entry<FileGroup, ChunkStatistics> chunk = chunks.next();
                ChunkStatistics statistics = chunk.getValue();
                for (Map.Entry<List<Object>, int[]> group : split(chunk.getKey(), statistics).entrySet()) {
                    int[] positions = group.getValue();
                    // A group exists only if it has a row
                    boolean exists = groupBy.isEmpty() || Arrays.stream(positions).anyMatch(position -> statistics.counts().liveRows(position) > 0);
                    if (!exists || !groups.computeIfAbsent(group.getKey(), newGroup).stream().allMatch(accumulator -> accumulator.add(statistics, positions))) {
                        return Optional.empty();
                    }
                }
            }
        }
        if (!groups.values().stream().flatMap(List::stream).allMatch(LogAggregate.Accumulator::isExact)) {
            return Optional.empty();
        }
        return Optional.of(groups.entrySet().stream()
                .map(group -> Stream.concat(group.getKey().stream(), group.getValue().stream().map(LogAggregate.Accumulator::value)).toList())
                .toList());
    }

    private Map<List<Object>, int[]> split(FileGroup files, ChunkStatistics statistics)
    {
        int[] positions = files.filter(position -> statistics.counts().liveRows(position) != 0).positions();
        if (groupBy.isEmpty()) {
            return ImmutableMap.of(ImmutableList.of(), positions);
        }
        List<ColumnBounds> keys = groupBy.stream().map(statistics.bounds()::get).toList();
        Map<List<Object>, IntList> groups = new HashMap<>();
        for (int position : positions) {
            List<Object> key = new ArrayList<>(keys.size());
            keys.forEach(values -> key.add(values.low(position).orElse(null)));
            groups.computeIfAbsent(key, _ -> new IntArrayList()).add(position);
        }
        return Maps.transformValues(groups, IntList::toIntArray);
    }
}
