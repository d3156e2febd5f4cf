package dev.silt.metadata.expression;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableSet;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.FieldKeys;
import dev.silt.metadata.schema.TableSchema;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.type.Type;
import jakarta.annotation.Nullable;

import java.time.DateTimeException;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

import static com.google.common.base.Strings.nullToEmpty;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.TypeUtils.writeNativeValue;
import static java.util.stream.Collectors.joining;

/**
 * A constraint or a generation expression, ready to evaluate over pages that hold all of a table's columns in order.
 * An instance serves one thread at a time. Each failure is an {@link ExpressionException}.
 */
public final class SparkExpression
{
    private final String text;
    private final Type type;
    private final Term term;
    private final Map<Column, Term> inputs;

    private SparkExpression(String text, Type type, Term term, Map<Column, Term> inputs)
    {
        this.text = text;
        this.type = type;
        this.term = term;
        this.inputs = inputs;
    }

    public static SparkExpression predicate(TableSchema schema, String text)
    {
        return refusing(text, () -> {
            Binder binder = new Binder(schema, Instant.now());
            Term term = binder.bind(Parser.parse(text));
            if (!term.type().equals(ValueType.BOOLEAN) && !term.type().equals(ValueType.VOID)) {
                throw new ExpressionException("its type is %s, not BOOLEAN".formatted(term.type()));
            }
            return new SparkExpression(text, BOOLEAN, term, binder.columns());
        });
    }

    /**
     * An expression that computes the values of a column.
     */
    public static SparkExpression generating(TableSchema schema, Field column, String text)
    {
        return refusing(text, () -> {
            Binder binder = new Binder(schema, Instant.now());
            Term term = assign(binder.bind(Parser.parse(text)), column);
            for (Column input : binder.columns().keySet()) {
                if (input.root().name().equalsIgnoreCase(column.name()) || generationText(input.root()).isPresent()) {
                    throw new ExpressionException("it refers to the generated column " + input.root().name());
                }
            }
            return new SparkExpression(text, column.type(), term, binder.columns());
        });
    }

    /**
     * The text to store for a new generated column. Spark wants the expression to have exactly the column's type.
     */
    public static String typedFor(TableSchema schema, Field column, String text)
    {
        generating(schema, column, text);
        Binder binder = new Binder(schema, Instant.EPOCH);
        ValueType type = binder.bind(Parser.parse(text)).type();
        if (binder.usesClock()) {
            throw new ExpressionException("expression [%s] cannot generate a column, since it depends on the current time".formatted(Values.shorten(text)));
        }
        String typed = type.equals(ValueType.of(column)) ? text : "CAST(%s%s AS %s)".formatted(text, text.contains("--") ? "\n" : "", ValueType.of(column));
        return generating(schema, column, typed).text;
    }

    /**
     * The columns and nested fields that an expression refers to. For one outside the subset, all that it might refer to.
     */
    public static Set<Column> columns(TableSchema schema, String text)
    {
        try {
            Binder binder = new Binder(schema, Instant.EPOCH);
            refusing(text, () -> binder.bind(Parser.parse(text)));
            return ImmutableSet.copyOf(binder.columns().keySet());
        }
        catch (ExpressionException _) {
            return namedColumns(schema, text);
        }
    }

    public static Optional<String> generationText(Field field)
    {
        return field.metadataValue(FieldKeys.GENERATION).map(JsonNode::asText);
    }

    public static Optional<String> invariantText(Field field)
    {
        // JSON within a JSON string. Any other shape is left as it is, and then refused like any text outside the subset
        return field.metadataValue(FieldKeys.INVARIANT).map(value -> {
            try {
                return (value.isTextual() ? ActionJson.parse(FieldKeys.INVARIANT, value.asText()) : value).at("/expression/expression").asText(value.toString());
            }
            catch (MalformedException _) {
                return value.toString();
            }
        });
    }

    public Block evaluate(Page page)
    {
        BlockBuilder builder = type.createBlockBuilder(null, page.getPositionCount());
        for (int position = 0; position < page.getPositionCount(); position++) {
            Object value = at(page, position);
            writeNativeValue(type, builder, value == null ? null : Values.toNative(type, value));
        }
        return builder.build();
    }

    /**
     * Whether two blocks of this expression's type hold the same value at a position.
     */
    public boolean agree(Block left, Block right, int position)
    {
        return Values.same(Values.read(type, left, position), Values.read(type, right, position));
    }

    /**
     * Shows one value of this expression's type.
     */
    public String describeValue(Block values, int position)
    {
        return Values.describe(term.type(), Values.read(type, values, position));
    }

    /**
     * Shows the values that the expression reads from a row.
     */
    public String describeRow(Page page, int position)
    {
        return inputs.isEmpty() ? "any row" : inputs.entrySet().stream()
                .map(input -> input.getKey().name() + " = " + Values.describe(input.getValue().type(), input.getValue().at(page, position)))
                .collect(joining(", ", "the row with ", ""));
    }

    @Override
    public String toString()
    {
        return "[" + Values.shorten(text) + "]";
    }

    static Term assign(Term term, Field column)
    {
        ValueType type = ValueType.of(column);
        if (!type.isAtomic() && !term.type().equals(ValueType.VOID)) {
            throw new ExpressionException("computing a value of type %s is not supported".formatted(type));
        }
        return term.coerce(type);
    }

    /**
     * Quotes the expression in whatever goes wrong with it.
     */
    static <T> T refusing(String text, Supplier<T> work)
    {
        try {
            Growth.startRow();
            return work.get();
        }
        catch (ExpressionException | ArithmeticException | IllegalArgumentException | IndexOutOfBoundsException | DateTimeException e) {
            throw new ExpressionException("expression [%s] is not supported: %s".formatted(Values.shorten(text), Values.shorten(nullToEmpty(e.getMessage()))), e);
        }
    }

    @Nullable
    private Object at(Page page, int position)
    {
        try {
            Growth.startRow();
            return term.at(page, position);
        }
        catch (ExpressionException | ArithmeticException | IllegalArgumentException | IndexOutOfBoundsException | DateTimeException e) {
            throw new ExpressionException("%s fails for %s: %s".formatted(this, describeRow(page, position), e.getMessage()), e);
        }
    }

    private static Set<Column> namedColumns(TableSchema schema, String text)
    {
        try {
            ImmutableSet.Builder<Column> columns = ImmutableSet.builder();
            Tokens tokens = new Tokens(text);
            while (tokens.peek().sort() != Tokens.Sort.END) {
                if (tokens.peek().isName() && !tokens.peek(1).is("(")) {
                    Binder.resolve(schema, tokens.dottedName()).ifPresent(columns::add);
                }
                else {
                    tokens.next();
                }
            }
            return columns.build();
        }
        catch (ExpressionException | IllegalArgumentException _) {
            return ImmutableSet.copyOf(schema.columns());
        }
    }
}
