package dev.silt.split;

import com.google.common.collect.Streams;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.DeltaTypes;
import dev.silt.metadata.schema.PartitionValues;
import dev.silt.metadata.skipping.LogAggregate;
import dev.silt.metadata.skipping.LogAggregation;
import io.trino.spi.type.Type;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * Hands rows that the log has answered to the workers. Each travels as a file of one row whose partition values are the answer,
 * which needs no reading.
 */
public final class AggregateRows
{
    private AggregateRows() {}

    /**
     * The scan's columns: the grouping ones, then one for each aggregate.
     */
    public static List<Column> columns(LogAggregation aggregation)
    {
        Stream<Type> types = Stream.concat(aggregation.groupBy().stream().map(Column::type), aggregation.aggregates().stream().map(LogAggregate::type));
        return Streams.mapWithIndex(types, (type, index) -> new Column(DeltaTypes.toField("$result_" + index, type), Column.Role.PARTITION)).toList();
    }

    static List<FileRange> ranges(LogAggregation aggregation, List<List<Object>> rows)
    {
        List<Column> columns = columns(aggregation);
        return rows.stream().map(row -> {
            Map<String, String> values = new HashMap<>();
            for (int i = 0; i < columns.size(); i++) {
                values.put(columns.get(i).name(), PartitionValues.format(columns.get(i).type(), row.get(i)));
            }
            return new FileRange(new DataFile("", 0, 0, values), 0, 0, OptionalLong.of(1), OptionalInt.empty());
        }).toList();
    }
}
