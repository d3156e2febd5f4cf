package dev.silt.metadata.evolution;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.graph.Traverser;
import dev.silt.metadata.expression.ExpressionException;
import dev.silt.metadata.expression.SparkExpression;
import dev.silt.metadata.feature.TableConfiguration;
import dev.silt.metadata.feature.TableFeature;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.FieldKeys;
import dev.silt.metadata.schema.FieldPath;
import dev.silt.metadata.schema.TableSchema;
import dev.silt.metadata.snapshot.Snapshot;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

/**
 * The Spark SQL that a table holds. Only what a change adds is checked, so that a table with an expression outside the subset can be mended.
 */
public final class StoredExpressions
{
    private StoredExpressions() {}

    /**
     * The conditions of the CHECK constraints, by name.
     */
    public static Map<String, String> constraints(TableConfiguration configuration)
    {
        Map<String, String> constraints = new TreeMap<>();
        configuration.entries().forEach((key, text) -> {
            if (text != null && PropertyRules.hasPrefix(key, TableConfiguration.CONSTRAINT_PREFIX)) {
                constraints.put(key.substring(TableConfiguration.CONSTRAINT_PREFIX.length()), text);
            }
        });
        return constraints;
    }

    /**
     * The constraints that the table's rows are not yet known to meet.
     */
    public static Map<String, String> newConstraints(TableDraft draft)
    {
        Collection<String> enforced = draft.kept().map(Snapshot::definition)
                .filter(definition -> definition.isActive(TableFeature.CHECK_CONSTRAINTS))
                .map(definition -> constraints(definition.configuration()).values())
                .orElse(ImmutableList.of());
        return draft.supports(TableFeature.CHECK_CONSTRAINTS) ? Maps.filterValues(constraints(draft.configuration()), text -> !enforced.contains(text)) : ImmutableMap.of();
    }

    /**
     * Those that refer to columns, by what they belong to.
     */
    static Map<String, String> of(TableConfiguration configuration, TableSchema schema)
    {
        Map<String, String> expressions = new LinkedHashMap<>();
        constraints(configuration).forEach((name, text) -> expressions.put("CHECK constraint " + name, text));
        for (Column column : Traverser.forTree(Column::children).breadthFirst(schema.columns())) {
            SparkExpression.generationText(column.field()).ifPresent(text -> expressions.put("generated column " + column.name(), text));
            SparkExpression.invariantText(column.field()).ifPresent(text -> expressions.put("the invariant of column " + column.name(), text));
        }
        return expressions;
    }

    /**
     * Refuses new expressions that cannot be evaluated, and gives those of generated columns their column's type.
     */
    static void admit(TableDraft draft)
    {
        TableSchema schema = draft.schema();
        newConstraints(draft).forEach((name, text) -> checked(draft, "CHECK constraint " + name, () -> SparkExpression.predicate(schema, text)));
        for (Field field : schema.fields()) {
            SparkExpression.generationText(field).filter(_ -> draft.isAdded(field)).ifPresent(text -> {
                SparkExpression.columns(schema, text).stream().filter(input -> input.root().metadata().containsKey(FieldKeys.IDENTITY_START)).findFirst().ifPresent(input -> {
                    throw draft.store().error(NOT_SUPPORTED, "generated column %s refers to the identity column %s, which Spark does not allow".formatted(field.name(), input.name()));
                });
                String typed = checked(draft, "generated column " + field.name(), () -> SparkExpression.typedFor(schema, field, text));
                draft.replace(FieldPath.of(field.name()), field.withMetadata(FieldKeys.GENERATION, Optional.of(TextNode.valueOf(typed))));
            });
        }
    }

    private static <T> T checked(TableDraft draft, String owner, Supplier<T> step)
    {
        try {
            return step.get();
        }
        catch (ExpressionException e) {
            throw draft.store().error(NOT_SUPPORTED, "%s: %s; write it in the subset of Spark SQL that Silt's manual lists".formatted(owner, e.getMessage()), e);
        }
    }
}
