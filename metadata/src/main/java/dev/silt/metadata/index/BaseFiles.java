package dev.silt.metadata.index;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableStore;
import jakarta.annotation.Nullable;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * The files of a checkpoint. They are read when first needed and kept if they fit a budget; if not, each reader streams them again.
 */
public final class BaseFiles
{
    // The query that loads the files parses their statistics first, and compressing would only delay it
    private static final Executor AFTER_FIRST_QUERY = CompletableFuture.delayedExecutor(250, MILLISECONDS, ReadAhead.executor());

    private final Source source;
    private final Budget budget;
    private final Lock loading = new ReentrantLock();
    private final AtomicBoolean listed = new AtomicBoolean();

    @Nullable
    private volatile List<FileGroup> resident;
    private volatile boolean tooLarge;
    // Whether the files had to be compressed as they were loaded
    private volatile boolean cramped;

    public interface Source
    {
        CloseableIterator<FileChunk> read(TableStore store, boolean withStatistics);
    }

    /**
     * The memory for a file list.
     *
     * @param bytes the largest file list to keep in memory
     * @param onShrink called once a list that is kept has been compressed
     */
    public record Budget(long bytes, Runnable onShrink) {}

    public BaseFiles(Source source, Budget budget)
    {
        this.source = source;
        this.budget = budget;
    }

    Optional<List<FileGroup>> resident()
    {
        return Optional.ofNullable(resident);
    }

    boolean isTooLarge()
    {
        return tooLarge;
    }

    /**
     * Statistics are most of a checkpoint, so the first caller that needs none goes without. A second shows that the files are worth loading.
     */
    CloseableIterator<FileGroup> list(TableStore store)
    {
        return !listed.getAndSet(true) || tooLarge ? source.read(store, false).map(FileGroup::new) : read(store, _ -> {});
    }

    /**
     * @param whileLoading work on a chunk that the caller is about to need, for the processors that decoding leaves idle
     */
    CloseableIterator<FileGroup> read(TableStore store, Consumer<FileChunk> whileLoading)
    {
        loading.lock();
        try {
            List<FileGroup> loaded = resident;
            if (loaded != null) {
                return CloseableIterator.of(loaded);
            }
            if (!tooLarge) {
                return load(source.read(store, true).pipe(chunks -> ReadAhead.map(chunks, ReadAhead.PROCESSORS, chunk -> {
                    if (!cramped) {
                        whileLoading.accept(chunk);
                    }
                    return new FileGroup(chunk);
                })));
            }
        }
        finally {
            loading.unlock();
        }
        return source.read(store, true).map(FileGroup::new);
    }

    private CloseableIterator<FileGroup> load(CloseableIterator<FileGroup> groups)
    {
        Queue<FileGroup> loaded = new ArrayDeque<>();
        List<FileGroup> plain = new ArrayList<>();
        long packedBytes = 0;
        long plainBytes = 0;
        try {
            while (groups.hasNext()) {
                FileGroup group = groups.next();
                loaded.add(group);
                plain.add(group);
                plainBytes += group.retainedBytes();
                if (plainBytes > (budget.bytes() - packedBytes) / 2) {
                    cramped = true;
                    packedBytes += pack(plain);
                    plainBytes = 0;
                    plain.clear();
                }
                if (packedBytes > budget.bytes()) {
                    tooLarge = true;
                    return groups.pipe(rest -> Iterators.concat(Iterables.consumingIterable(loaded).iterator(), rest));
                }
            }
        }
        catch (RuntimeException | Error e) {
            groups.close();
            throw e;
        }
        AFTER_FIRST_QUERY.execute(() -> {
            plain.forEach(group -> group.chunk().pack());
            budget.onShrink().run();
        });
        resident = ImmutableList.copyOf(loaded);
        return CloseableIterator.of(loaded);
    }

    /**
     * Returns the bytes that they take afterwards. What can be derived again must not decide whether the files fit.
     */
    private static long pack(List<FileGroup> groups)
    {
        ReadAhead.map(groups.iterator(), ReadAhead.PROCESSORS, group -> {
            group.chunk().derived().clear();
            group.chunk().pack();
            return group;
        }).drain(_ -> {});
        return groups.stream().mapToLong(FileGroup::retainedBytes).sum();
    }
}
