package dev.silt.metadata.expression;

import com.google.common.annotations.VisibleForTesting;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Streams;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Every function and operator of the subset, by name.
 */
final class FunctionTable
{
    static final int ANY = Integer.MAX_VALUE;

    private static final FunctionTable ALL = new FunctionTable();

    private final Map<String, Definition> definitions = new HashMap<>();

    private record Definition(int fewest, int most, Function<List<Term>, Term> binder) {}

    private FunctionTable()
    {
        LogicFunctions.addTo(this);
        NumberFunctions.addTo(this);
        StringFunctions.addTo(this);
        PatternFunctions.addTo(this);
        TimeFunctions.addTo(this);
        CollectionFunctions.addTo(this);
    }

    @VisibleForTesting
    static Set<String> names()
    {
        return ImmutableSet.copyOf(ALL.definitions.keySet());
    }

    static Term call(String name, List<Term> arguments)
    {
        Definition definition = ALL.definitions.get(name);
        if (definition == null) {
            throw new ExpressionException("function %s is not supported".formatted(Values.shorten(name)));
        }
        if (arguments.size() < definition.fewest() || arguments.size() > definition.most()) {
            throw new ExpressionException("function %s is not supported with %s arguments".formatted(name, arguments.size()));
        }
        return definition.binder().apply(arguments);
    }

    /**
     * @param names separated by commas
     */
    void add(String names, int fewest, int most, Function<List<Term>, Term> binder)
    {
        Splitter.on(',').split(names).forEach(name -> definitions.put(name, new Definition(fewest, most, binder)));
    }

    /**
     * A function of fixed types that gives NULL for a NULL argument. The parameters after the first {@code fewest} may be left out.
     */
    void add(String names, ValueType result, int fewest, List<ValueType> parameters, Function<Operands, Object> function)
    {
        add(names, fewest, parameters.size(), arguments -> Term.strict(result, Streams.zip(arguments.stream(), parameters.stream(), Term::coerce).toList(), function));
    }

    void add(String names, ValueType result, List<ValueType> parameters, Function<Operands, Object> function)
    {
        add(names, result, parameters.size(), parameters, function);
    }
}
