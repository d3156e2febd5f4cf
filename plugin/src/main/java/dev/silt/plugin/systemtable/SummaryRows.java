package dev.silt.plugin.systemtable;

import com.google.common.collect.Lists;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.TableSchema;
import dev.silt.metadata.summary.StatedColumn;
import io.trino.spi.block.SqlRow;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

import static io.trino.spi.type.BigintType.BIGINT;
import static java.util.Locale.ENGLISH;

/**
 * The {@code partition} and {@code data} columns, whose types follow the table's schema.
 */
final class SummaryRows
{
    static final String DATA = "data";

    private final List<Column> partitionColumns;
    private final List<Column> dataColumns;
    private final List<Column> leaves;

    SummaryRows(TableSchema schema)
    {
        partitionColumns = schema.partitionColumns();
        dataColumns = schema.dataColumns();
        leaves = dataColumns.stream().flatMap(column -> column.leaves().stream()).toList();
    }

    /**
     * The columns that {@link #data} needs summaries of.
     */
    List<Column> leaves()
    {
        return leaves;
    }

    /**
     * Empty for a table that is not partitioned, since a row must have a field.
     */
    <T> Optional<LogColumn<T>> partition(Function<T, List<Object>> values)
    {
        return rowType(partitionColumns, Column::type).map(type -> LogColumn.ofRows("partition", type, row -> LogColumn.row(type, values.apply(row))));
    }

    <T> Optional<LogColumn<T>> data(Function<T, List<StatedColumn>> summaries)
    {
        return rowType(dataColumns, column -> RowType.rowType(RowType.field("min", column.type()), RowType.field("max", column.type()), RowType.field("null_count", BIGINT)))
                .map(type -> LogColumn.ofRows(DATA, type, row -> toRow(type, summaries.apply(row))));
    }

    private SqlRow toRow(RowType type, List<StatedColumn> summaries)
    {
        Iterator<StatedColumn> remaining = summaries.iterator();
        List<SqlRow> columns = new ArrayList<>();
        for (int i = 0; i < dataColumns.size(); i++) {
            RowType columnType = (RowType) type.getFields().get(i).getType();
            StatedColumn summary = assemble(columnType.getFields().getFirst().getType(), remaining);
            columns.add(LogColumn.row(columnType, Arrays.asList(summary.min(), summary.max(), summary.nullCount())));
        }
        return LogColumn.row(type, columns);
    }

    /**
     * A struct's bound holds the bound of each of its fields.
     */
    private static StatedColumn assemble(Type type, Iterator<StatedColumn> leaves)
    {
        if (!(type instanceof RowType struct)) {
            return leaves.next();
        }
        List<StatedColumn> fields = new ArrayList<>();
        struct.getFields().forEach(field -> fields.add(assemble(field.getType(), leaves)));
        return new StatedColumn(LogColumn.row(struct, Lists.transform(fields, StatedColumn::min)), LogColumn.row(struct, Lists.transform(fields, StatedColumn::max)), null, false);
    }

    private static Optional<RowType> rowType(List<Column> columns, Function<Column, Type> types)
    {
        List<RowType.Field> fields = columns.stream().map(column -> RowType.field(column.name().toLowerCase(ENGLISH), types.apply(column))).toList();
        return fields.isEmpty() ? Optional.empty() : Optional.of(RowType.from(fields));
    }
}
