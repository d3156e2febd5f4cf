package dev.silt.split;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import dev.silt.metadata.parquet.ParquetScan;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.Field;
import io.trino.spi.block.Block;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

import static io.trino.spi.block.RowBlock.getRowFieldsFromBlock;

/**
 * The top-level fields to read for some columns, each once and cut down to the nested fields that are needed.
 */
final class Projection
{
    private final List<Field> fields = new ArrayList<>();
    private final Map<Column, int[]> routes = new HashMap<>();

    Projection(List<Column> columns)
    {
        ListMultimap<Field, Column> byRoot = Multimaps.index(columns.stream().flatMap(column -> stored(column).stream()).iterator(), Column::root);
        Multimaps.asMap(byRoot).forEach((root, wanted) -> {
            Field pruned = prune(root, Lists.transform(wanted, Column::path));
            wanted.forEach(column -> routes.put(column, route(fields.size(), pruned, column)));
            fields.add(pruned);
        });
    }

    List<Field> fields()
    {
        return fields;
    }

    /**
     * A function from a batch of {@link #fields} to the column's values.
     */
    Function<ParquetScan.Batch, Block> reader(Column column)
    {
        int[] route = routes.get(column);
        return batch -> {
            Block block = batch.field(route[0]);
            for (int i = 1; i < route.length; i++) {
                block = getRowFieldsFromBlock(block).get(route[i]);
            }
            return block;
        };
    }

    private static Optional<Column> stored(Column column)
    {
        return switch (column.role()) {
            case DATA, ROW_ID, ROW_COMMIT_VERSION -> Optional.of(column);
            case MERGE_ROW -> MergeRow.rowIdOf(column);
            case PARTITION, PATH, FILE_SIZE, FILE_MODIFIED_TIME, POSITION, CHANGE_VERSION, CHANGE_TIME -> Optional.empty();
        };
    }

    private static Field prune(Field field, List<List<Integer>> paths)
    {
        if (paths.stream().anyMatch(List::isEmpty)) {
            return field;
        }
        Map<Integer, List<List<Integer>>> byChild = new TreeMap<>();
        paths.forEach(path -> byChild.computeIfAbsent(path.getFirst(), _ -> new ArrayList<>()).add(path.subList(1, path.size())));
        return field.withChildren(byChild.entrySet().stream().map(entry -> prune(field.children().get(entry.getKey()), entry.getValue())).toList());
    }

    private static int[] route(int channel, Field pruned, Column column)
    {
        List<Field> steps = column.fields();
        int[] route = new int[steps.size()];
        route[0] = channel;
        Field current = pruned;
        for (int i = 1; i < route.length; i++) {
            route[i] = current.indexOf(steps.get(i).name());
            current = current.children().get(route[i]);
        }
        return route;
    }
}
