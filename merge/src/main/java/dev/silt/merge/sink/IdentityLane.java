package dev.silt.merge.sink;

import com.google.common.util.concurrent.AtomicLongMap;

import static java.util.UUID.randomUUID;

/**
 * One server's share of the identity values of one statement: of every {@code count} values, the one at {@code index}.
 * All sinks of the statement on that server draw from it.
 *
 * @param id tells this object from one that a restarted server made for the same share
 */
public record IdentityLane(int index, int count, String id, AtomicLongMap<String> drawn)
{
    public IdentityLane(int index, int count)
    {
        this(index, count, randomUUID().toString(), AtomicLongMap.create());
    }

    /**
     * Reserves values of a column, and returns how many steps the first is from the statement's first.
     */
    long reserve(String column, int values)
    {
        return drawn.getAndAdd(column, values) * count + index;
    }
}
