package dev.silt.plugin.pushdown;

import com.google.common.base.Enums;
import com.google.common.collect.Lists;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.skipping.FileFilter;
import dev.silt.metadata.skipping.LogAggregate;
import dev.silt.metadata.skipping.LogAggregation;
import dev.silt.plugin.table.OpenTable;
import dev.silt.plugin.table.SiltTableHandle;
import dev.silt.split.AggregateRows;
import dev.silt.split.Scan;
import io.trino.spi.connector.AggregateFunction;
import io.trino.spi.connector.AggregationApplicationResult;
import io.trino.spi.connector.Assignment;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.expression.Variable;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.util.Locale.ENGLISH;

/**
 * Answers {@code count}, {@code min} and {@code max} from the log, when that is provably exact.
 */
final class AggregationPushdown
{
    private AggregationPushdown() {}

    static Optional<AggregationApplicationResult<ConnectorTableHandle>> apply(
            OpenTable table, SiltTableHandle handle, List<AggregateFunction> functions, Map<String, ColumnHandle> assignments, List<ColumnHandle> groupBy)
    {
        List<LogAggregate> aggregates = functions.stream().flatMap(function -> toAggregate(function, assignments).stream()).toList();
        LogAggregation aggregation = new LogAggregation(Lists.transform(groupBy, Column.class::cast), aggregates);
        Scan scan = handle.scan();
        if (!scan.coversWholeFiles() || aggregates.size() < functions.size() || !aggregation.isPossible()
                || aggregation.evaluate(table.store(), table.snapshot().files(table.store(), new FileFilter(scan.predicate()))).isEmpty()) {
            return Optional.empty();
        }

        List<Column> columns = AggregateRows.columns(aggregation);
        List<Column> results = columns.subList(groupBy.size(), columns.size());
        return Optional.of(new AggregationApplicationResult<>(
                handle.withScan(scan.withAggregation(aggregation)),
                results.stream().<ConnectorExpression>map(column -> new Variable(column.name(), column.type())).toList(),
                columns.stream().map(column -> new Assignment(column.name(), column, column.type())).toList(),
                IntStream.range(0, groupBy.size()).boxed().collect(toImmutableMap(groupBy::get, columns::get)),
                false));
    }

    private static Optional<LogAggregate> toAggregate(AggregateFunction function, Map<String, ColumnHandle> assignments)
    {
        List<ConnectorExpression> arguments = function.getArguments();
        if (function.isDistinct() || function.getFilter().isPresent() || arguments.size() > 1 || !arguments.stream().allMatch(Variable.class::isInstance)) {
            return Optional.empty();
        }
        Optional<Column> column = arguments.stream().map(argument -> (Column) assignments.get(((Variable) argument).getName())).findFirst();
        return Enums.getIfPresent(LogAggregate.Kind.class, function.getFunctionName().toUpperCase(ENGLISH)).toJavaUtil().map(kind -> new LogAggregate(kind, column));
    }
}
