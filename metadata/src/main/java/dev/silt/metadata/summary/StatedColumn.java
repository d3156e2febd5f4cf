package dev.silt.metadata.summary;

import io.trino.spi.type.Type;
import jakarta.annotation.Nullable;

import static io.trino.spi.type.RealType.REAL;
import static java.lang.Math.toIntExact;

/**
 * The bounds and the null count that the log states for a column in some files. Values are in Trino's native form, and null is unknown.
 *
 * @param onlyNulls whether the files have no value to bound
 */
public record StatedColumn(@Nullable Object min, @Nullable Object max, @Nullable Long nullCount, boolean onlyNulls)
{
    public StatedColumn plus(Type type, StatedColumn other)
    {
        Long nulls = nullCount == null || other.nullCount == null ? null : nullCount + other.nullCount;
        if (onlyNulls || other.onlyNulls) {
            StatedColumn bounds = onlyNulls ? other : this;
            return new StatedColumn(bounds.min, bounds.max, nulls, bounds.onlyNulls);
        }
        return new StatedColumn(extreme(type, min, other.min, -1), extreme(type, max, other.max, 1), nulls, false);
    }

    @Nullable
    private static Object extreme(Type type, @Nullable Object left, @Nullable Object right, int direction)
    {
        if (left == null || right == null) {
            return null;
        }
        // A real is held as its bits; every other native form sorts as its type does
        int order = type.equals(REAL) ? Float.compare(Float.intBitsToFloat(toIntExact((long) left)), Float.intBitsToFloat(toIntExact((long) right))) : compare(left, right);
        return Integer.signum(order) == direction ? left : right;
    }

    @SuppressWarnings("unchecked")
    private static int compare(Object left, Object right)
    {
        return ((Comparable<Object>) left).compareTo(right);
    }
}
