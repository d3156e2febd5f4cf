package dev.silt.metadata.storage;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.primitives.Ints;
import io.airlift.units.DataSize;

import java.time.Duration;
import java.util.Optional;

/**
 * What a scan needs of a file before its rows, such as its footer, kept for the next scan within a bound in bytes.
 * It holds neither rows nor credentials.
 */
public final class ReadCache
{
    private static final int KEY_BYTES = 512;

    // So that it does not outlast a user's right to a file for long
    private static final Duration LIFETIME = Duration.ofMinutes(15);

    public static final ReadCache NONE = new ReadCache(DataSize.ofBytes(0));

    private final Cache<Key, Entry> entries;
    private final String user;

    private record Key(String user, Object content) {}

    private record Entry(Object value, long bytes) {}

    public ReadCache(DataSize maxSize)
    {
        this("", CacheBuilder.newBuilder()
                // More segments would each get only a share of the bound
                .concurrencyLevel(1)
                .expireAfterWrite(LIFETIME)
                .maximumWeight(maxSize.toBytes())
                .weigher((Key _, Entry entry) -> Ints.saturatedCast(KEY_BYTES + entry.bytes()))
                .build());
    }

    private ReadCache(String user, Cache<Key, Entry> entries)
    {
        this.user = user;
        this.entries = entries;
    }

    /**
     * The entries of one user, within the same bound. A footer tells of a file's values, and storage may refuse the file to another user.
     */
    public ReadCache of(String otherUser)
    {
        return new ReadCache(otherUser, entries);
    }

    /**
     * Finds a value by a key that names content which never changes.
     */
    public <T> Optional<T> find(Object key, Class<T> type)
    {
        return Optional.ofNullable(entries.getIfPresent(new Key(user, key))).map(entry -> type.cast(entry.value()));
    }

    public void put(Object key, Object value, long bytes)
    {
        entries.put(new Key(user, key), new Entry(value, bytes));
    }
}
