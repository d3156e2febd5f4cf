package dev.silt.merge.file;

import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.PartitionValues;
import dev.silt.metadata.schema.TableSchema;
import io.trino.spi.Page;
import io.trino.spi.type.Type;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.type.TypeUtils.readNativeValue;
import static java.util.Collections.unmodifiableMap;

/**
 * Which of a table's columns go into its files, which go into the log, and which get statistics.
 *
 * @param storedChannels the channels of a page of all columns that {@code storedFields} come from
 */
public record FileLayout(List<Field> storedFields, List<Integer> storedChannels, List<Field> partitionFields, List<Integer> partitionChannels, Set<Column> indexed)
{
    private static final long DEFAULT_INDEXED_COLUMNS = 32;

    public static FileLayout of(TableDefinition definition)
    {
        TableSchema schema = definition.schema();
        List<Column> stored = schema.dataColumns().stream().filter(column -> !column.root().is(Field.VOID)).toList();
        long limit = definition.configuration().number("delta.dataSkippingNumIndexedCols").orElse(DEFAULT_INDEXED_COLUMNS);
        return new FileLayout(
                stored.stream().map(Column::root).toList(),
                stored.stream().map(column -> schema.fields().indexOf(column.root())).toList(),
                schema.partitionColumns().stream().map(Column::root).toList(),
                schema.partitionColumns().stream().map(column -> schema.fields().indexOf(column.root())).toList(),
                stored.stream().flatMap(column -> column.leaves().stream()).limit(limit < 0 ? Long.MAX_VALUE : limit).collect(toImmutableSet()));
    }

    Map<String, String> partitionValues(Page page, int position)
    {
        Map<String, String> values = new LinkedHashMap<>();
        for (int i = 0; i < partitionFields.size(); i++) {
            Type type = partitionFields.get(i).type();
            values.put(partitionFields.get(i).physicalName(), PartitionValues.format(type, readNativeValue(type, page.getBlock(partitionChannels.get(i)), position)));
        }
        return unmodifiableMap(values);
    }
}
