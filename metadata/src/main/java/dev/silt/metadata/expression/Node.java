package dev.silt.metadata.expression;

import jakarta.annotation.Nullable;

import java.util.List;

import static io.airlift.slice.Slices.utf8Slice;

/**
 * A parsed expression. Operators are calls too, named by their symbol or keyword.
 */
sealed interface Node
{
    default int depth()
    {
        return 1;
    }

    record Literal(ValueType type, @Nullable Object value)
            implements Node
    {
        static Literal of(String text)
        {
            return new Literal(ValueType.STRING, utf8Slice(text));
        }
    }

    record Reference(List<String> names)
            implements Node {}

    /**
     * With {@code orNull}, a value that cannot be converted gives NULL and not an error.
     */
    record Cast(Node value, ValueType type, boolean orNull, int depth)
            implements Node {}

    record Invocation(String name, List<Node> arguments, int depth)
            implements Node {}
}
