package dev.silt.metadata.skipping;

import io.trino.spi.type.Type;

import java.util.Comparator;

import static io.trino.spi.type.RealType.REAL;

/**
 * The order of Trino's native values of a type.
 */
public final class NativeOrder
{
    private NativeOrder() {}

    @SuppressWarnings("unchecked")
    public static Comparator<Object> of(Type type)
    {
        if (type.equals(REAL)) {
            return Comparator.comparingDouble(bits -> Float.intBitsToFloat(((Long) bits).intValue()));
        }
        return (left, right) -> ((Comparable<Object>) left).compareTo(right);
    }
}
