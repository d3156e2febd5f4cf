package dev.silt.metadata.expression;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import io.airlift.slice.Slice;
import io.trino.spi.Page;
import jakarta.annotation.Nullable;

import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

import static java.util.Comparator.comparing;

/**
 * An expression whose names and types are resolved. It is asked for one position at a time, so that
 * CASE, AND, OR and coalesce never evaluate a branch that would fail for a row that does not reach it.
 */
record Term(ValueType type, boolean constant, Body body)
{
    private static final Page NO_COLUMNS = new Page(1);

    interface Body
    {
        @Nullable
        Object at(Page page, int position);
    }

    record Literal(@Nullable Object value)
            implements Body
    {
        @Override
        public Object at(Page page, int position)
        {
            return value;
        }
    }

    static Term of(ValueType type, @Nullable Object value)
    {
        return new Term(type, true, new Literal(value));
    }

    static Term of(ValueType type, List<Term> inputs, Body body)
    {
        if (inputs.stream().allMatch(Term::constant)) {
            // Computed once, but not before a row needs it
            Supplier<Object> value = Suppliers.memoize(() -> body.at(NO_COLUMNS, 0));
            return new Term(type, true, (_, _) -> value.get());
        }
        return new Term(type, false, body);
    }

    /**
     * A function that gives NULL when any argument is NULL.
     */
    static Term strict(ValueType type, List<Term> inputs, Function<Operands, Object> function)
    {
        return of(type, inputs, (page, position) -> {
            Object[] values = new Object[inputs.size()];
            for (int i = 0; i < values.length; i++) {
                values[i] = inputs.get(i).at(page, position);
                if (values[i] == null) {
                    return null;
                }
            }
            return function.apply(new Operands(values));
        });
    }

    /**
     * Converts all to their common type.
     */
    static List<Term> unify(List<Term> terms)
    {
        // Strings come last, since the type that they take depends on all the others
        ValueType type = terms.stream().map(Term::type).sorted(comparing(ValueType::kind)).reduce(ValueType.VOID, ValueType::common);
        return terms.stream().map(term -> term.cast(type)).toList();
    }

    static List<Term> comparable(List<Term> terms)
    {
        List<Term> unified = unify(terms);
        if (!unified.getFirst().type.isAtomic()) {
            throw new ExpressionException("comparing values of type %s is not supported".formatted(unified.getFirst().type));
        }
        return unified;
    }

    @Nullable
    Object at(Page page, int position)
    {
        return body.at(page, position);
    }

    Term map(ValueType result, UnaryOperator<Object> function)
    {
        return of(result, ImmutableList.of(this), (page, position) -> {
            Object value = at(page, position);
            return value == null ? null : function.apply(value);
        });
    }

    Term cast(ValueType target)
    {
        return type.equals(target) ? this : map(target, Casts.conversion(type, target));
    }

    Term coerce(ValueType target)
    {
        if (!Casts.isImplicit(type, target)) {
            throw new ExpressionException("%s is given where %s is needed".formatted(type, target));
        }
        return cast(target);
    }

    Object constantValue(ValueType target)
    {
        Object value = constant ? coerce(target).at(NO_COLUMNS, 0) : null;
        if (value == null) {
            throw new ExpressionException("patterns, units, field names and scales must be constants other than NULL");
        }
        return value;
    }

    String constantText()
    {
        return ((Slice) constantValue(ValueType.STRING)).toStringUtf8();
    }
}
