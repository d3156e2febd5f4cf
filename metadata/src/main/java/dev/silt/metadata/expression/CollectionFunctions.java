package dev.silt.metadata.expression;

import com.google.common.base.Joiner;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.silt.metadata.expression.ValueType.Kind;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongBinaryOperator;
import java.util.function.UnaryOperator;

/**
 * Functions of arrays, maps and structs.
 */
final class CollectionFunctions
{
    private CollectionFunctions() {}

    static void addTo(FunctionTable table)
    {
        table.add("size,cardinality,array_size", 1, 1, arguments -> require(arguments.getFirst(), Kind.ARRAY, Kind.MAP).map(ValueType.INT, value -> (long) ((List<?>) value).size()));
        table.add("array", 1, FunctionTable.ANY, arguments -> {
            List<Term> elements = Term.unify(arguments);
            return Term.of(ValueType.arrayOf(elements.getFirst().type()), elements, (page, position) -> {
                List<Object> values = new ArrayList<>();
                int longest = 0;
                for (Term element : elements) {
                    values.add(element.at(page, position));
                    longest = Growth.hold(longest, values.getLast());
                }
                return values;
            });
        });
        table.add("[]", 2, 2, arguments -> subscript(arguments.getFirst(), arguments.getLast()));
        table.add("element_at", 2, 2, arguments -> {
            Term container = require(arguments.getFirst(), Kind.ARRAY, Kind.MAP);
            if (container.type().kind() == Kind.MAP) {
                return lookUp(container, arguments.getLast());
            }
            return element(container, arguments.getLast(), (index, size) -> index < 0 ? size + index : index - 1);
        });
        table.add("map_keys", 1, 1, arguments -> side(arguments.getFirst(), 0));
        table.add("map_values", 1, 1, arguments -> side(arguments.getFirst(), 1));
        table.add("array_contains", 2, 2, arguments -> contains(arguments.getFirst(), arguments.getLast()));
        table.add("map_contains_key", 2, 2, arguments -> contains(side(arguments.getFirst(), 0), arguments.getLast()));
    }

    static Term subscript(Term container, Term index)
    {
        ValueType type = require(container, Kind.STRUCT, Kind.ARRAY, Kind.MAP).type();
        if (type.kind() == Kind.STRUCT) {
            String name = index.constantText();
            int field = Iterables.indexOf(type.names(), name::equalsIgnoreCase);
            if (field < 0) {
                throw new ExpressionException("there is no field " + Values.shorten(name));
            }
            return container.map(type.children().get(field), value -> ((List<?>) value).get(field));
        }
        if (type.kind() == Kind.ARRAY && !index.type().isIntegral()) {
            throw new ExpressionException("an array's index must be an integer");
        }
        return type.kind() == Kind.MAP ? lookUp(container, index) : element(container, index, (offset, _) -> offset);
    }

    private static Term element(Term array, Term index, LongBinaryOperator toOffset)
    {
        return Term.strict(array.type().children().getFirst(), List.of(array, index.coerce(ValueType.INT)), values -> {
            List<?> elements = values.list(0);
            long offset = toOffset.applyAsLong(values.whole(1), elements.size());
            if (offset < 0 || offset >= elements.size()) {
                throw new ExpressionException("index %s is outside an array of size %s".formatted(values.whole(1), elements.size()));
            }
            return elements.get((int) offset);
        });
    }

    private static Term lookUp(Term map, Term key)
    {
        Term wanted = Term.comparable(List.of(key.coerce(map.type().children().getFirst()))).getFirst();
        return Term.strict(map.type().children().getLast(), List.of(map, wanted), values -> {
            for (Object entry : values.list(0)) {
                if (entry instanceof List<?> pair && Values.same(pair.getFirst(), values.get(1))) {
                    return pair.getLast();
                }
            }
            return null;
        });
    }

    private static Term side(Term map, int side)
    {
        ValueType type = ValueType.arrayOf(require(map, Kind.MAP).type().children().get(side));
        return map.map(type, pairs -> Lists.transform((List<?>) pairs, pair -> ((List<?>) pair).get(side)));
    }

    private static Term contains(Term array, Term value)
    {
        ValueType elementType = require(array, Kind.ARRAY).type().children().getFirst();
        Term wanted = Term.comparable(List.of(value, Term.of(elementType, null))).getFirst();
        UnaryOperator<Object> conversion = Casts.conversion(elementType, wanted.type());
        return Term.strict(ValueType.BOOLEAN, List.of(array, wanted), values -> {
            Boolean result = false;
            for (Object element : values.list(0)) {
                if (element == null) {
                    result = null;
                }
                else if (Values.same(conversion.apply(element), values.get(1))) {
                    return true;
                }
            }
            return result;
        });
    }

    private static Term require(Term term, Kind... kinds)
    {
        if (!Arrays.asList(kinds).contains(term.type().kind())) {
            throw new ExpressionException("%s is given where %s is needed".formatted(term.type(), Joiner.on(" or ").join(kinds)));
        }
        return term;
    }
}
