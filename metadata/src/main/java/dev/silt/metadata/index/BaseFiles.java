package dev.silt.metadata.index;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.TableStore;
import jakarta.annotation.Nullable;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;

/**
 * The files of a checkpoint. They are read when first needed and kept if they fit a budget; if not, each reader streams them again.
 */
public final class BaseFiles
{
    private final Function<TableStore, CloseableIterator<FileChunk>> source;
    private final long budgetBytes;
    private final Lock loading = new ReentrantLock();

    @Nullable
    private volatile List<FileGroup> resident;
    private volatile boolean tooLarge;

    public BaseFiles(Function<TableStore, CloseableIterator<FileChunk>> source, long budgetBytes)
    {
        this.source = source;
        this.budgetBytes = budgetBytes;
    }

    Optional<List<FileGroup>> resident()
    {
        return Optional.ofNullable(resident);
    }

    boolean isTooLarge()
    {
        return tooLarge;
    }

    CloseableIterator<FileGroup> read(TableStore store)
    {
        loading.lock();
        try {
            List<FileGroup> loaded = resident;
            if (loaded != null) {
                return CloseableIterator.of(loaded);
            }
            if (!tooLarge) {
                return load(source.apply(store).map(FileGroup::new));
            }
        }
        finally {
            loading.unlock();
        }
        return source.apply(store).map(FileGroup::new);
    }

    private CloseableIterator<FileGroup> load(CloseableIterator<FileGroup> groups)
    {
        Queue<FileGroup> loaded = new ArrayDeque<>();
        long bytes = 0;
        try {
            while (groups.hasNext()) {
                FileGroup group = groups.next();
                loaded.add(group);
                bytes += group.retainedBytes();
                if (bytes > budgetBytes) {
                    tooLarge = true;
                    return groups.pipe(rest -> Iterators.concat(Iterables.consumingIterable(loaded).iterator(), rest));
                }
            }
        }
        catch (RuntimeException e) {
            groups.close();
            throw e;
        }
        resident = ImmutableList.copyOf(loaded);
        return CloseableIterator.of(loaded);
    }
}
