package dev.silt.plugin.pushdown;

import com.google.common.collect.ImmutableList;
import dev.silt.metadata.schema.Column;
import dev.silt.plugin.table.SiltTableHandle;
import dev.silt.split.Scan;
import io.trino.plugin.base.projection.ApplyProjectionUtil;
import io.trino.plugin.base.projection.ApplyProjectionUtil.ProjectedColumnRepresentation;
import io.trino.spi.connector.Assignment;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ProjectionApplicationResult;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.expression.Variable;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static java.util.stream.Collectors.joining;

/**
 * Turns references to nested fields into columns of the scan.
 */
public final class ProjectionPushdown
{
    private ProjectionPushdown() {}

    public static Optional<ProjectionApplicationResult<ConnectorTableHandle>> apply(SiltTableHandle handle, List<ConnectorExpression> projections, Map<String, ColumnHandle> assignments)
    {
        Map<ConnectorExpression, Variable> variables = new HashMap<>();
        Map<Column, Assignment> columns = new LinkedHashMap<>();
        for (ConnectorExpression projection : projections) {
            for (ConnectorExpression reference : ApplyProjectionUtil.extractSupportedProjectedColumns(projection)) {
                ProjectedColumnRepresentation path = ApplyProjectionUtil.createProjectedColumnRepresentation(reference);
                Column column = (Column) assignments.get(path.getVariable().getName());
                for (int index : path.getDereferenceIndices()) {
                    column = column.child(index);
                }
                String name = path.getVariable().getName() + path.getDereferenceIndices().stream().map(index -> "#" + index).collect(joining());
                Assignment assignment = columns.computeIfAbsent(column, key -> new Assignment(name, key, reference.getType()));
                variables.put(reference, new Variable(assignment.getVariable(), reference.getType()));
            }
        }
        Scan scan = handle.scan().withColumns(columns.keySet());
        if (scan.equals(handle.scan())) {
            return Optional.empty();
        }
        List<ConnectorExpression> rewritten = projections.stream().map(projection -> ApplyProjectionUtil.replaceWithNewVariables(projection, variables)).toList();
        return Optional.of(new ProjectionApplicationResult<>(handle.withScan(scan), rewritten, ImmutableList.copyOf(columns.values()), false));
    }
}
