package dev.silt.metadata.expression;

import io.airlift.slice.Slice;
import jakarta.annotation.Nullable;

/**
 * Bounds the work that the strings of one row may take in one expression, however many calls share it.
 */
final class Growth
{
    private static final int MAX_ADDED = 1 << 24;
    private static final long MAX_SEARCH_STEPS = 1L << 32;
    private static final ThreadLocal<long[]> ADDED = ThreadLocal.withInitial(() -> new long[1]);

    private Growth() {}

    static void startRow()
    {
        ADDED.get()[0] = 0;
    }

    /**
     * Call before taking the memory.
     */
    static void add(long characters)
    {
        long[] added = ADDED.get();
        added[0] += Math.max(characters, 0);
        if (added[0] > MAX_ADDED) {
            throw new ExpressionException("a string would grow past %s characters".formatted(MAX_ADDED));
        }
    }

    /**
     * Counts one more of several values that are held together. The longest is free, and its length is returned.
     */
    static int hold(int longest, @Nullable Object value)
    {
        int length = value instanceof Slice text ? text.length() : 0;
        add(Math.min(longest, length));
        return Math.max(longest, length);
    }

    /**
     * For a search that may compare each character of a part with each of a text.
     */
    static void checkSearch(Slice text, Slice part)
    {
        if ((long) text.length() * part.length() > MAX_SEARCH_STEPS) {
            throw new ExpressionException("searching %s bytes for %s takes too many steps".formatted(text.length(), part.length()));
        }
    }
}
