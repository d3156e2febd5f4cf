package dev.silt.metadata.expression;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.Micros;
import dev.silt.metadata.schema.TableSchema;
import io.trino.spi.type.Type;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

import static io.airlift.slice.Slices.utf8Slice;
import static java.time.ZoneOffset.UTC;
import static java.util.Locale.ENGLISH;

/**
 * Resolves the names and types of one expression, over pages that hold a table's columns in order.
 */
final class Binder
{
    private final TableSchema schema;
    private final Instant now;
    private final Map<Column, Term> columns = new LinkedHashMap<>();
    private boolean usesClock;

    Binder(TableSchema schema, Instant now)
    {
        this.schema = schema;
        this.now = now;
    }

    /**
     * The column, or the field within its structs, that the longest prefix of the names leads to.
     */
    static Optional<Column> resolve(TableSchema schema, List<String> names)
    {
        return schema.column(names.getFirst()).map(root -> {
            Column column = root;
            for (String name : names.subList(1, names.size())) {
                if (!column.field().is(Field.STRUCT) || column.field().indexOf(name) < 0) {
                    break;
                }
                column = column.child(column.field().indexOf(name));
            }
            return column;
        });
    }

    /**
     * What the bound expression reads.
     */
    Map<Column, Term> columns()
    {
        return columns;
    }

    boolean usesClock()
    {
        return usesClock;
    }

    Term bind(Node node)
    {
        return switch (node) {
            case Node.Literal(ValueType type, Object value) -> Term.of(type, value);
            case Node.Reference(List<String> names) -> reference(names);
            case Node.Cast cast -> cast(bind(cast.value()), cast.type(), cast.orNull());
            case Node.Invocation call -> (call.arguments().isEmpty() ? clock(call.name()) : Optional.<Term>empty())
                    .orElseGet(() -> FunctionTable.call(call.name(), ImmutableList.copyOf(Lists.transform(call.arguments(), this::bind))));
        };
    }

    private static Term cast(Term value, ValueType type, boolean orNull)
    {
        if (!orNull) {
            // Not the term itself: a cast literal counts with its type's digits in decimal arithmetic
            return value.map(type, Casts.conversion(value.type(), type));
        }
        UnaryOperator<Object> conversion = Casts.conversion(value.type(), type);
        return value.map(type, operand -> {
            try {
                return conversion.apply(operand);
            }
            catch (ExpressionException _) {
                return null;
            }
        });
    }

    private Term reference(List<String> names)
    {
        Optional<Column> column = resolve(schema, names);
        if (column.isEmpty()) {
            String name = String.join(".", names);
            return Optional.of(name.toLowerCase(ENGLISH)).filter(word -> word.startsWith("current_")).flatMap(this::clock)
                    .orElseThrow(() -> new ExpressionException("there is no column " + Values.shorten(name)));
        }
        Term term = columns.computeIfAbsent(column.get(), this::read);
        for (String name : names.subList(column.get().path().size() + 1, names.size())) {
            term = CollectionFunctions.subscript(term, Term.of(ValueType.STRING, utf8Slice(name)));
        }
        return term;
    }

    private Term read(Column column)
    {
        int channel = schema.fields().indexOf(column.root());
        Type type = column.root().type();
        Term term = new Term(ValueType.of(column.root()), false, (page, position) -> Values.read(type, page.getBlock(channel), position));
        for (int index : column.path()) {
            term = term.map(term.type().children().get(index), fields -> ((List<?>) fields).get(index));
        }
        return term;
    }

    private Optional<Term> clock(String name)
    {
        Term timestamp = Term.of(ValueType.TIMESTAMP, Micros.of(now.atOffset(UTC)));
        Optional<Term> term = switch (name) {
            case "current_timestamp", "now" -> Optional.of(timestamp);
            case "current_date", "curdate" -> Optional.of(timestamp.cast(ValueType.DATE));
            case "localtimestamp" -> Optional.of(timestamp.cast(ValueType.TIMESTAMP_NTZ));
            default -> Optional.empty();
        };
        usesClock |= term.isPresent();
        return term;
    }
}
