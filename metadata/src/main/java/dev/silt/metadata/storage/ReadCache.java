package dev.silt.metadata.storage;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.primitives.Ints;
import io.airlift.units.DataSize;

import java.util.Optional;

/**
 * What a scan needs of a file before its rows, such as its footer, kept for the next scan within a bound in bytes.
 * It is shared by all users, so it holds neither rows nor credentials.
 */
public final class ReadCache
{
    public static final ReadCache NONE = new ReadCache(DataSize.ofBytes(0));

    private static final int KEY_BYTES = 512;

    private final Cache<Object, Entry> entries;

    private record Entry(Object value, long bytes) {}

    public ReadCache(DataSize maxSize)
    {
        entries = CacheBuilder.newBuilder()
                .maximumWeight(maxSize.toBytes())
                .weigher((Object _, Entry entry) -> Ints.saturatedCast(KEY_BYTES + entry.bytes()))
                .build();
    }

    /**
     * Finds a value by a key that names content which never changes.
     */
    public <T> Optional<T> find(Object key, Class<T> type)
    {
        return Optional.ofNullable(entries.getIfPresent(key)).map(entry -> type.cast(entry.value()));
    }

    public void put(Object key, Object value, long bytes)
    {
        entries.put(key, new Entry(value, bytes));
    }
}
