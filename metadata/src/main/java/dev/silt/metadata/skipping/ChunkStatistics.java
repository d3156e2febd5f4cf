package dev.silt.metadata.skipping;

import dev.silt.metadata.index.ChunkView;
import dev.silt.metadata.index.FileChunk;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.PartitionValues;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableStore;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The row counts of a chunk and the bounds of some columns, parsed when a query first needs them.
 */
public record ChunkStatistics(RowCounts counts, Map<Column, ColumnBounds> bounds)
{
    public static ChunkStatistics of(TableStore store, FileChunk chunk, Collection<Column> columns)
    {
        return of(store, chunk, columns, true);
    }

    /**
     * Pairs each group with its chunk's statistics, parsing ahead in parallel.
     */
    public static CloseableIterator<Map.Entry<FileGroup, ChunkStatistics>> attach(TableStore store, CloseableIterator<FileGroup> files, Set<Column> columns)
    {
        return files.pipe(groups -> ReadAhead.map(
                groups,
                ReadAhead.PROCESSORS,
                group -> Map.entry(group, of(store, group.chunk(), columns)),
                group -> isParsed(group.chunk(), columns) && group.chunk().derived().get(RowCounts.class, RowCounts.class) != null));
    }

    /**
     * @param keep whether bounds that have to be parsed stay with the chunk
     */
    static ChunkStatistics of(TableStore store, FileChunk chunk, Collection<Column> columns, boolean keep)
    {
        Map<Column, ColumnBounds> bounds = new HashMap<>();
        List<Column> missing = new ArrayList<>();
        for (Column column : columns) {
            ColumnBounds known = column.constantInFile() ? constants(store, chunk, column) : chunk.derived().get(column, ColumnBounds.class);
            if (known == null) {
                missing.add(column);
            }
            else {
                bounds.put(column, known);
            }
        }
        RowCounts counts = chunk.derived().get(RowCounts.class, RowCounts.class);
        if (counts == null || !missing.isEmpty()) {
            ChunkStatistics parsed = new StatisticsParser(chunk, missing).parse();
            counts = parsed.counts();
            bounds.putAll(parsed.bounds());
            chunk.derived().put(RowCounts.class, counts);
            if (keep) {
                parsed.bounds().forEach(chunk.derived()::put);
            }
        }
        return new ChunkStatistics(counts, bounds);
    }

    public static boolean isParsed(FileChunk chunk, Collection<Column> columns)
    {
        for (Column column : columns) {
            if (chunk.derived().get(column, ColumnBounds.class) == null) {
                return false;
            }
        }
        return true;
    }

    /**
     * For a column that is constant in each file. It parses no statistics, so the null count of a null value is unknown.
     */
    static ColumnBounds constants(TableStore store, FileChunk chunk, Column column)
    {
        return chunk.derived().computeIfAbsent(column, ColumnBounds.class, () -> {
            ChunkView view = new ChunkView(chunk);
            ColumnBounds.Builder bounds = new ColumnBounds.Builder(column.type(), chunk.size());
            Map<String, Object> parsed = new HashMap<>();
            for (int position = 0; position < chunk.size(); position++) {
                int file = position;
                Object value = column.role() == Column.Role.PARTITION
                        ? parsed.computeIfAbsent(PartitionValues.find(view.partitionValues(position), column.root()), text -> text == null ? null : column.valueIn(store, view.dataFile(file)))
                        : column.valueIn(store, view.dataFile(position));
                bounds.add(value, value, true, value == null ? RowCounts.UNKNOWN : 0, value == null);
            }
            return bounds.build();
        });
    }
}
