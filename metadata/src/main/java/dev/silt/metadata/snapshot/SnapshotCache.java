package dev.silt.metadata.snapshot;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.primitives.Ints;
import dev.silt.metadata.index.BaseFiles;
import dev.silt.metadata.log.LogListing;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.metadata.storage.TableStore;
import io.airlift.units.DataSize;
import jakarta.annotation.Nullable;

import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Keeps snapshots within a bound in bytes. It saves work and never serves old data: every call lists the log.
 */
public final class SnapshotCache
{
    private static final int WEIGHT_UNIT = 1024;

    private final long maxBytes;
    private final Counters counters = new Counters(new LongAdder(), new LongAdder(), new LongAdder(), new LongAdder());
    private final Cache<Key, Snapshot> snapshots;
    private final LoadingCache<Key, Lock> locks = CacheBuilder.newBuilder().weakValues().build(CacheLoader.from(() -> new ReentrantLock()));

    /**
     * @param version absent for the latest
     */
    private record Key(TableRoot root, OptionalLong version) {}

    /**
     * How requests were answered.
     *
     * @param hits with a listing alone
     * @param updates by bringing a cached snapshot up to date
     * @param loads with nothing to build on
     * @param nanos spent on updates and loads
     */
    public record Counters(LongAdder hits, LongAdder updates, LongAdder loads, LongAdder nanos) {}

    public SnapshotCache(DataSize maxSize)
    {
        maxBytes = maxSize.toBytes();
        snapshots = CacheBuilder.newBuilder()
                // More segments would each get only a share of the bound
                .concurrencyLevel(1)
                .maximumWeight(maxBytes / WEIGHT_UNIT)
                .weigher((Key _, Snapshot snapshot) -> Ints.saturatedCast(Math.ceilDiv(snapshot.retainedBytes(), WEIGHT_UNIT)))
                .build();
    }

    public Snapshot latest(TableStore store)
    {
        return get(store, new Key(store.root(), OptionalLong.empty()));
    }

    public Snapshot at(TableStore store, long version)
    {
        return get(store, new Key(store.root(), OptionalLong.of(version)));
    }

    public void invalidate(TableRoot root)
    {
        snapshots.asMap().keySet().removeIf(key -> key.root().equals(root));
    }

    public void invalidateAll()
    {
        snapshots.invalidateAll();
    }

    public Counters counters()
    {
        return counters;
    }

    public long size()
    {
        return snapshots.size();
    }

    public long retainedBytes()
    {
        return snapshots.asMap().values().stream().mapToLong(Snapshot::retainedBytes).sum();
    }

    private Snapshot get(TableStore store, Key key)
    {
        // The rest of the bound is for reading the checkpoint, and later for the statistics that queries parse and for new commits
        SnapshotLoader loader = new SnapshotLoader(store, new BaseFiles.Budget(maxBytes / 3 * 2, () -> reweigh(key)), grown -> afterGrowth(key, grown));

        // Queries on an unchanged table do not wait for each other
        Snapshot cached = snapshots.getIfPresent(key);
        Optional<LogListing> listing = confirm(loader, cached);
        if (listing.isPresent() && SnapshotLoader.isCurrent(cached, listing.get(), target(key, listing.get()))) {
            counters.hits().increment();
            return cached;
        }

        Lock lock = locks.getUnchecked(key);
        lock.lock();
        try {
            Snapshot current = snapshots.asMap().get(key);
            if (current != null && !current.equals(cached)) {
                if (listing.isPresent() && current.sharesHistoryWith(cached) && current.version() >= target(key, listing.get())) {
                    counters.hits().increment();
                    return current;
                }
                cached = current;
                listing = confirm(loader, current);
            }
            long start = System.nanoTime();
            Snapshot result = listing.isPresent() ? loader.advance(cached, listing.get(), target(key, listing.get())) : loader.load(key.version());
            (listing.isPresent() ? counters.updates() : counters.loads()).increment();
            counters.nanos().add(System.nanoTime() - start);
            snapshots.put(key, result);
            return result;
        }
        finally {
            lock.unlock();
        }
    }

    /**
     * Empty when there is nothing to build on, as when the table was replaced in place.
     */
    private static Optional<LogListing> confirm(SnapshotLoader loader, @Nullable Snapshot snapshot)
    {
        return Optional.ofNullable(snapshot).map(loader::listSince).filter(listing -> snapshot.origin().holdsIn(loader.store(), listing));
    }

    private static long target(Key key, LogListing listing)
    {
        return key.version().orElse(listing.latestVersion());
    }

    private void afterGrowth(Key key, Snapshot grown)
    {
        if (grown.retainedBytes() > maxBytes) {
            grown.loadedState().ifPresent(state -> state.files().dropDerived());
        }
        // A later version shares its chunks, so whichever is cached has grown too
        reweigh(key);
    }

    private void reweigh(Key key)
    {
        Snapshot cached = snapshots.asMap().get(key);
        if (cached != null) {
            snapshots.asMap().replace(key, cached, cached);
        }
    }
}
