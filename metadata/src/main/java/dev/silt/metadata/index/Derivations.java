package dev.silt.metadata.index;

import jakarta.annotation.Nullable;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * What has been computed from something immutable, kept for the next query. Any of it may be dropped to save memory.
 */
public final class Derivations
{
    private static final int ENTRY_BYTES = 96;

    private final Map<Object, Derived> values = new ConcurrentHashMap<>();
    private final AtomicLong retainedBytes = new AtomicLong();

    public interface Derived
    {
        long retainedBytes();
    }

    @Nullable
    public <T extends Derived> T get(Object key, Class<T> type)
    {
        return type.cast(values.get(key));
    }

    /**
     * Two threads may both compute the value; neither waits.
     */
    public <T extends Derived> T computeIfAbsent(Object key, Class<T> type, Supplier<T> computation)
    {
        T value = get(key, type);
        if (value == null) {
            value = computation.get();
            put(key, value);
        }
        return value;
    }

    public void put(Object key, Derived value)
    {
        if (values.putIfAbsent(key, value) == null) {
            retainedBytes.addAndGet(ENTRY_BYTES + value.retainedBytes());
        }
    }

    long retainedBytes()
    {
        return retainedBytes.get();
    }

    void clear()
    {
        values.forEach((key, value) -> {
            if (values.remove(key, value)) {
                retainedBytes.addAndGet(-ENTRY_BYTES - value.retainedBytes());
            }
        });
    }
}
