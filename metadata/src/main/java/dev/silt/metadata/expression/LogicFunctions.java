package dev.silt.metadata.expression;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

import static dev.silt.metadata.expression.FunctionTable.ANY;
import static dev.silt.metadata.expression.ValueType.BOOLEAN;
import static io.airlift.slice.Slices.utf8Slice;
import static java.util.Locale.ENGLISH;

/**
 * Comparisons, three-valued logic and choices.
 */
final class LogicFunctions
{
    private LogicFunctions() {}

    static void addTo(FunctionTable table)
    {
        comparison(table, "=,==", order -> order == 0);
        comparison(table, "!=,<>", order -> order != 0);
        comparison(table, "<", order -> order < 0);
        comparison(table, "<=", order -> order <= 0);
        comparison(table, ">", order -> order > 0);
        comparison(table, ">=", order -> order >= 0);
        table.add("<=>,equal_null", 2, 2, arguments -> {
            List<Term> sides = Term.comparable(arguments);
            return Term.of(BOOLEAN, sides, (page, position) -> Values.same(sides.getFirst().at(page, position), sides.getLast().at(page, position)));
        });
        table.add("and", 2, ANY, arguments -> connective(arguments, false));
        table.add("or", 2, ANY, arguments -> connective(arguments, true));
        table.add("not", BOOLEAN, List.of(BOOLEAN), values -> !(boolean) values.get(0));
        table.add("isnull", 1, 1, arguments -> Term.of(BOOLEAN, arguments, (page, position) -> arguments.getFirst().at(page, position) == null));
        table.add("isnotnull", 1, 1, arguments -> Term.of(BOOLEAN, arguments, (page, position) -> arguments.getFirst().at(page, position) != null));
        table.add("between", 3, 3, arguments -> sharing(arguments, value -> connective(
                List.of(FunctionTable.call(">=", List.of(value, arguments.get(1))), FunctionTable.call("<=", List.of(value, arguments.get(2)))),
                false)));
        table.add("in", 2, ANY, arguments -> in(Term.comparable(arguments)));
        table.add("case when", 3, ANY, LogicFunctions::choice);
        table.add("if", 3, 3, LogicFunctions::choice);
        table.add("case value", 4, ANY, arguments -> sharing(arguments, value -> {
            List<Term> branches = new ArrayList<>(arguments.subList(1, arguments.size()));
            for (int i = 0; i < branches.size() - 1; i += 2) {
                branches.set(i, FunctionTable.call("=", List.of(value, branches.get(i))));
            }
            return choice(branches);
        }));
        table.add("nullif", 2, 2, arguments -> sharing(arguments, value -> choice(
                List.of(FunctionTable.call("=", List.of(value, arguments.getLast())), Term.of(value.type(), null), value))));
        table.add("coalesce", 1, ANY, LogicFunctions::coalesce);
        table.add("nvl,ifnull", 2, 2, LogicFunctions::coalesce);
        table.add("typeof", 1, 1, arguments -> Term.of(ValueType.STRING, utf8Slice(Term.comparable(arguments).getFirst().type().toString().toLowerCase(ENGLISH))));
        table.add("greatest", 2, ANY, arguments -> extreme(Term.comparable(arguments), 1));
        table.add("least", 2, ANY, arguments -> extreme(Term.comparable(arguments), -1));
    }

    private static void comparison(FunctionTable table, String names, IntPredicate test)
    {
        table.add(names, 2, 2, arguments -> Term.strict(BOOLEAN, Term.comparable(arguments), values -> test.test(Values.compare(values.get(0), values.get(1)))));
    }

    /**
     * Evaluates the first argument once however often it is used, since nesting would multiply the work.
     */
    private static Term sharing(List<Term> arguments, UnaryOperator<Term> user)
    {
        Term first = arguments.getFirst();
        if (first.constant()) {
            return user.apply(first);
        }
        Object[] current = new Object[1];
        Term result = user.apply(new Term(first.type(), false, (_, _) -> current[0]));
        return new Term(result.type(), false, (page, position) -> {
            current[0] = first.at(page, position);
            return result.at(page, position);
        });
    }

    private static Term connective(List<Term> arguments, boolean decisive)
    {
        List<Term> parts = arguments.stream().map(term -> term.coerce(BOOLEAN)).toList();
        return Term.of(BOOLEAN, parts, (page, position) -> {
            Boolean result = !decisive;
            for (Term part : parts) {
                Object value = part.at(page, position);
                if (value == null) {
                    result = null;
                }
                else if ((boolean) value == decisive) {
                    return decisive;
                }
            }
            return result;
        });
    }

    private static Term in(List<Term> arguments)
    {
        List<Term> candidates = arguments.subList(1, arguments.size());
        Term sorted = Term.of(ValueType.arrayOf(arguments.getFirst().type()), candidates, (page, position) -> {
            Set<Object> values = new TreeSet<>(Comparator.nullsFirst(Values::compare));
            candidates.forEach(candidate -> values.add(candidate.at(page, position)));
            return values;
        });
        return Term.strict(BOOLEAN, List.of(arguments.getFirst(), sorted), values -> {
            Set<?> set = (Set<?>) values.get(1);
            if (set.contains(values.get(0))) {
                return true;
            }
            return set.contains(null) ? null : false;
        });
    }

    /**
     * The arguments are pairs of a condition and a result, and last the result when no condition holds.
     */
    private static Term choice(List<Term> arguments)
    {
        int count = arguments.size() / 2;
        List<Term> conditions = IntStream.range(0, count).mapToObj(i -> arguments.get(2 * i).coerce(BOOLEAN)).toList();
        List<Term> results = Term.unify(IntStream.rangeClosed(0, count).mapToObj(i -> arguments.get(Math.min(2 * i + 1, 2 * count))).toList());
        return Term.of(results.getFirst().type(), arguments, (page, position) -> {
            int chosen = 0;
            while (chosen < count && !Objects.equals(conditions.get(chosen).at(page, position), true)) {
                chosen++;
            }
            return results.get(chosen).at(page, position);
        });
    }

    private static Term coalesce(List<Term> arguments)
    {
        List<Term> candidates = Term.unify(arguments);
        return Term.of(candidates.getFirst().type(), candidates, (page, position) -> {
            for (Term candidate : candidates) {
                Object value = candidate.at(page, position);
                if (value != null) {
                    return value;
                }
            }
            return null;
        });
    }

    private static Term extreme(List<Term> candidates, int direction)
    {
        return Term.of(candidates.getFirst().type(), candidates, (page, position) -> {
            Object best = null;
            for (Term candidate : candidates) {
                Object value = candidate.at(page, position);
                if (value != null && (best == null || Integer.signum(Values.compare(value, best)) == direction)) {
                    best = value;
                }
            }
            return best;
        });
    }
}
