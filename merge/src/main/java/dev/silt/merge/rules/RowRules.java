package dev.silt.merge.rules;

import dev.silt.metadata.expression.ExpressionException;
import dev.silt.metadata.expression.SparkExpression;
import dev.silt.metadata.feature.TableConfiguration;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.TableSchema;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.VariableWidthBlock;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.BooleanType.BOOLEAN;

/**
 * What a table demands of each new row. Pages hold all of the table's columns, in order. An instance serves one thread at a time.
 */
public final class RowRules
{
    /**
     * Tells the values that an update only carried over from the old row, since its clause does not set their column.
     */
    public interface Carried
    {
        boolean isCarried(int position, int channel);
    }

    /**
     * @param channels those that the expression reads
     */
    private record Rule(String name, SparkExpression expression, List<Integer> channels)
    {
        /**
         * The right to update some columns is no right to see the others, so an error does not quote them.
         */
        boolean mayQuote(Carried carried, int position)
        {
            return channels.stream().noneMatch(channel -> carried.isCarried(position, channel));
        }
    }

    private final TableStore store;
    private final List<Column> columns;
    private final FieldChecks fieldChecks;
    private final Map<Integer, Rule> generators = new LinkedHashMap<>();
    private final List<Rule> conditions = new ArrayList<>();

    /**
     * @throws TrinoException if the table has an expression that we cannot evaluate
     */
    public RowRules(TableStore store, TableDefinition definition)
    {
        TableSchema schema = definition.schema();
        this.store = store;
        this.columns = schema.columns();
        this.fieldChecks = new FieldChecks(store, schema);
        for (int channel = 0; channel < columns.size(); channel++) {
            Field field = columns.get(channel).root();
            Optional<String> text = SparkExpression.generationText(field);
            if (text.isPresent()) {
                generators.put(channel, compile("generated column " + field.name(), schema, text.get(), () -> SparkExpression.generating(schema, field, text.get())));
            }
            addInvariants(schema, columns.get(channel));
        }
        String prefix = TableConfiguration.CONSTRAINT_PREFIX;
        definition.metadata().configuration().forEach((key, text) -> {
            if (text != null && key.regionMatches(true, 0, prefix, 0, prefix.length())) {
                conditions.add(compile("CHECK constraint " + key.substring(prefix.length()), schema, text, () -> SparkExpression.predicate(schema, text)));
            }
        });
    }

    /**
     * Fills the generated columns of inserted rows, and checks the result.
     */
    public Page apply(Page page)
    {
        return apply(page, (_, _) -> false);
    }

    /**
     * A generated value that is NULL or carried over is computed; any other must equal the computed one.
     */
    public Page apply(Page page, Carried carried)
    {
        Block[] blocks = new Block[columns.size()];
        Arrays.setAll(blocks, channel -> asStored(channel, page.getBlock(channel)));
        Page given = new Page(page.getPositionCount(), blocks.clone());
        generators.forEach((channel, rule) -> blocks[channel] = asStored(channel, generate(rule, given, channel, carried)));
        Page result = new Page(page.getPositionCount(), blocks);
        check(result, carried);
        return result;
    }

    private void check(Page page, Carried carried)
    {
        fieldChecks.check(page);
        for (Rule rule : conditions) {
            Block outcomes = evaluate(rule, page, carried);
            for (int position = 0; position < page.getPositionCount(); position++) {
                // Unlike standard SQL, Delta fails a row whose condition is NULL
                if (outcomes.isNull(position) || !BOOLEAN.getBoolean(outcomes, position)) {
                    String row = rule.mayQuote(carried, position) ? rule.expression().describeRow(page, position) : "an updated row";
                    throw store.error(CONSTRAINT_VIOLATION, "%s %s is violated by %s".formatted(rule.name(), rule.expression(), row));
                }
            }
        }
    }

    private void addInvariants(TableSchema schema, Column column)
    {
        SparkExpression.invariantText(column.field())
                .ifPresent(text -> conditions.add(compile("invariant of column " + column.name(), schema, text, () -> SparkExpression.predicate(schema, text))));
        column.children().forEach(child -> addInvariants(schema, child));
    }

    private Rule compile(String name, TableSchema schema, String text, Supplier<SparkExpression> compiler)
    {
        try {
            return new Rule(name, compiler.get(), SparkExpression.columns(schema, text).stream().map(column -> schema.fields().indexOf(column.root())).toList());
        }
        catch (ExpressionException e) {
            throw store.error(NOT_SUPPORTED, "%s: %s".formatted(name, e.getMessage()), e);
        }
    }

    private Block evaluate(Rule rule, Page page, Carried carried)
    {
        try {
            return rule.expression().evaluate(page);
        }
        catch (ExpressionException e) {
            if (!IntStream.range(0, page.getPositionCount()).allMatch(position -> rule.mayQuote(carried, position))) {
                throw store.error(CONSTRAINT_VIOLATION, "%s %s fails for an updated row".formatted(rule.name(), rule.expression()));
            }
            throw store.error(CONSTRAINT_VIOLATION, "%s %s".formatted(rule.name(), e.getMessage()), e);
        }
    }

    private Block generate(Rule rule, Page page, int channel, Carried carried)
    {
        SparkExpression expression = rule.expression();
        Block given = page.getBlock(channel);
        Block computed = evaluate(rule, page, carried);
        for (int position = 0; position < page.getPositionCount(); position++) {
            if (!given.isNull(position) && !carried.isCarried(position, channel) && !expression.agree(given, computed, position)) {
                String expected = rule.mayQuote(carried, position)
                        ? expression.describeValue(computed, position) + " for " + expression.describeRow(page, position)
                        : "another value for an updated row";
                throw store.error(CONSTRAINT_VIOLATION, "%s %s is %s, but %s was given".formatted(rule.name(), expression, expected, expression.describeValue(given, position)));
            }
        }
        return computed;
    }

    /**
     * An empty partition value is stored as NULL, so the rules must see it as NULL.
     */
    private Block asStored(int channel, Block block)
    {
        Column column = columns.get(channel);
        if (column.role() != Column.Role.PARTITION || !(block.getUnderlyingValueBlock() instanceof VariableWidthBlock values)) {
            return block;
        }
        IntPredicate isEmpty = position -> !block.isNull(position) && values.getSliceLength(block.getUnderlyingValuePosition(position)) == 0;
        if (IntStream.range(0, block.getPositionCount()).noneMatch(isEmpty)) {
            return block;
        }
        if (!column.root().nullable()) {
            throw store.error(CONSTRAINT_VIOLATION, "an empty partition value is stored as NULL, which NOT NULL column %s does not allow".formatted(column.name()));
        }
        BlockBuilder builder = column.type().createBlockBuilder(null, block.getPositionCount());
        for (int position = 0; position < block.getPositionCount(); position++) {
            if (isEmpty.test(position)) {
                builder.appendNull();
            }
            else {
                builder.append(values, block.getUnderlyingValuePosition(position));
            }
        }
        return builder.build();
    }
}
