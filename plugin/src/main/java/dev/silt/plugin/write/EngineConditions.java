package dev.silt.plugin.write;

import com.google.common.collect.Maps;
import com.google.inject.Inject;
import dev.silt.metadata.schema.Column;
import dev.silt.split.RowCondition;
import io.trino.spi.connector.ConnectorExpressionEvaluator;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.Constraint;

import java.util.Map;
import java.util.function.Supplier;

/**
 * Turns the filter above a scan into a condition that conflict checks can ask of a winner's rows.
 */
public record EngineConditions(ConnectorExpressionEvaluator evaluator)
{
    @Inject
    public EngineConditions {}

    public Supplier<RowCondition> of(ConnectorSession session, Constraint constraint)
    {
        return () -> {
            ConnectorExpressionEvaluator.Prepared prepared = evaluator.prepare(session, constraint.getExpression());
            Map<String, Column> columns = Maps.toMap(prepared.getArguments(), name -> (Column) constraint.getAssignments().get(name));
            return new RowCondition(columns, row -> !(prepared.tryEvaluate(row) instanceof ConnectorExpressionEvaluator.EvaluationResult.Value result) || Boolean.TRUE.equals(result.value()));
        };
    }
}
