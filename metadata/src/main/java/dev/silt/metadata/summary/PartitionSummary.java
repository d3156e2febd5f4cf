package dev.silt.metadata.summary;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.type.Type;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * The live files of one partition.
 *
 * @param values of the partition columns, in Trino's native form; they may be null
 * @param columns one for each column that was asked for
 */
public record PartitionSummary(List<Object> values, long fileCount, long totalSize, List<StatedColumn> columns)
{
    /**
     * Streams the files, and holds one summary for each partition.
     *
     * @param leaves the columns to summarize, none of them a struct
     */
    public static Collection<PartitionSummary> all(TableStore store, Snapshot snapshot, List<Column> leaves)
    {
        List<Column> partitionColumns = snapshot.schema().partitionColumns();
        List<Type> types = leaves.stream().map(Column::type).toList();
        BiConsumer<Map<List<Object>, PartitionSummary>, PartitionSummary> add = (sums, summary) -> sums.merge(summary.values(), summary, (left, right) -> left.plus(types, right));

        Map<List<Object>, PartitionSummary> partitions = new LinkedHashMap<>();
        snapshot.mapFiles(store, group -> {
            Map<List<Object>, PartitionSummary> inGroup = new LinkedHashMap<>();
            for (AddFile file : group.addFiles()) {
                List<StatedColumn> columns = leaves.isEmpty() ? ImmutableList.of() : new StatedStatistics(store, file).summarize(leaves);
                add.accept(inGroup, new PartitionSummary(valuesOf(store, partitionColumns, file.file()), 1, file.file().size(), columns));
            }
            return inGroup.values();
        }, _ -> false).drain(summaries -> summaries.forEach(summary -> add.accept(partitions, summary)));
        return partitions.values();
    }

    public static List<Object> valuesOf(TableStore store, List<Column> partitionColumns, DataFile file)
    {
        return new ArrayList<>(Lists.transform(partitionColumns, column -> column.valueIn(store, file)));
    }

    private PartitionSummary plus(List<Type> types, PartitionSummary other)
    {
        List<StatedColumn> sums = new ArrayList<>(types.size());
        for (int i = 0; i < types.size(); i++) {
            sums.add(columns.get(i).plus(types.get(i), other.columns.get(i)));
        }
        return new PartitionSummary(values, fileCount + other.fileCount, totalSize + other.totalSize, sums);
    }
}
