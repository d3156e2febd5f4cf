package dev.silt.metadata.summary;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.feature.IndexedColumns;
import dev.silt.metadata.index.ChunkView;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.index.FileKeySet;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.StatisticsJson;
import dev.silt.metadata.skipping.ChunkStatistics;
import dev.silt.metadata.skipping.RowCounts;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.TableStore;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the files whose statistics are absent, partial or not to be trusted, and adds them again with better ones.
 *
 * @param indexed the physical paths of the leaves that files should have statistics for
 */
public record MissingStatistics(Set<List<String>> indexed, List<Column> leaves)
{
    public static MissingStatistics of(TableStore store, Snapshot snapshot)
    {
        Set<List<String>> indexed = IndexedColumns.of(snapshot.definition(), snapshot.state(store).domains().values());
        return new MissingStatistics(indexed, snapshot.schema().dataColumns().stream()
                .flatMap(column -> column.leaves().stream())
                .filter(leaf -> indexed.contains(leaf.physicalPath()))
                .toList());
    }

    public FileGroup find(TableStore store, FileGroup group)
    {
        RowCounts counts = ChunkStatistics.of(store, group.chunk(), ImmutableList.of()).counts();
        ChunkView view = new ChunkView(group.chunk());
        // Other writers state nothing for types without bounds, and skipping loses little by that
        List<Column> expected = leaves.stream().filter(leaf -> StatisticsJson.hasBounds(leaf.type())).toList();
        return group.filter(position -> counts.liveRows(position) == RowCounts.UNKNOWN
                || new StatedStatistics(store, view.addFile(position)).summarize(expected).stream().anyMatch(column -> column.nullCount() == null));
    }

    /**
     * The actions for those of the files that are still live. Each keeps its deletion vector, row ids and tags.
     *
     * @param statistics of all physical rows, by the file's path in the log
     */
    public static List<AddFile> restate(TableStore store, Snapshot snapshot, Map<String, String> statistics)
    {
        FileKeySet paths = new FileKeySet(store.root());
        statistics.keySet().forEach(paths::addPath);
        return snapshot.files(store, paths)
                .flatMap(FileGroup::addFiles)
                .filter(add -> statistics.containsKey(add.file().path()))
                .map(add -> restate(store, add, (ObjectNode) ActionJson.parse("stats", statistics.get(add.file().path()))))
                .toList();
    }

    private static AddFile restate(TableStore store, AddFile add, ObjectNode computed)
    {
        // What was stated for other columns stays, unless its record count shows it to be wrong
        if (new StatedStatistics(store, add).recordCount().equals(Optional.of(computed.get(StatisticsJson.RECORD_COUNT).longValue()))) {
            JsonNode stated = ActionJson.parse("stats", add.stats().orElseThrow());
            addOtherColumns(computed, stated);
        }
        if (add.file().deletionVector().isPresent()) {
            computed.put(StatisticsJson.TIGHT_BOUNDS, false);
        }
        return new AddFile(add.file(), false, Optional.of(computed.toString()), add.tags(), add.clusteringProvider());
    }

    private static void addOtherColumns(ObjectNode computed, JsonNode stated)
    {
        JsonNode counted = computed.get(StatisticsJson.NULL_COUNT).deepCopy();
        for (String section : ImmutableList.of(StatisticsJson.MIN_VALUES, StatisticsJson.MAX_VALUES, StatisticsJson.NULL_COUNT)) {
            addOtherFields(computed.withObjectProperty(section), stated.path(section), counted);
        }
        if (stated.has(StatisticsJson.TIGHT_BOUNDS)) {
            computed.set(StatisticsJson.TIGHT_BOUNDS, stated.get(StatisticsJson.TIGHT_BOUNDS));
        }
    }

    private static void addOtherFields(ObjectNode computed, JsonNode stated, JsonNode counted)
    {
        for (Map.Entry<String, JsonNode> field : stated.properties()) {
            if (!counted.has(field.getKey())) {
                computed.set(field.getKey(), field.getValue());
            }
            else if (counted.get(field.getKey()).isObject()) {
                addOtherFields(computed.withObjectProperty(field.getKey()), field.getValue(), counted.get(field.getKey()));
            }
        }
    }
}
