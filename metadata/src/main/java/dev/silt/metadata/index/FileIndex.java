package dev.silt.metadata.index;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterators;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.metadata.storage.TableStore;

import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The live files of one version: a checkpoint's files less those that later commits superseded, then those commits' own files.
 * Once the checkpoint is in memory, the two are folded into one list.
 */
public final class FileIndex
{
    private volatile Content content;

    /**
     * @param base absent when {@code groups} are all the files
     * @param superseded applies to the base only
     */
    record Content(Optional<BaseFiles> base, FileKeySet superseded, List<FileGroup> groups) {}

    public static FileIndex of(TableRoot root, Optional<BaseFiles> base)
    {
        return new FileIndex(new Content(base, new FileKeySet(root), ImmutableList.of()));
    }

    FileIndex(Content content)
    {
        this.content = content;
    }

    public CloseableIterator<FileGroup> groups(TableStore store)
    {
        return groups(store, _ -> {});
    }

    /**
     * If this call has to load the checkpoint, it also passes on each chunk as soon as it is decoded.
     */
    public CloseableIterator<FileGroup> groups(TableStore store, Consumer<FileChunk> whileLoading)
    {
        return groups(base -> base.read(store, whileLoading));
    }

    /**
     * As {@link #groups}, but some files may come without their statistics.
     */
    public CloseableIterator<FileGroup> list(TableStore store)
    {
        return groups(base -> base.list(store));
    }

    private CloseableIterator<FileGroup> groups(Function<BaseFiles, CloseableIterator<FileGroup>> reader)
    {
        Content current = content();
        if (current.base().isEmpty()) {
            return CloseableIterator.of(current.groups());
        }
        CloseableIterator<FileGroup> base = reader.apply(current.base().get());
        if (isResident()) {
            base.close();
            return CloseableIterator.of(content.groups());
        }
        return base.pipe(groups -> Iterators.concat(live(groups, current.superseded()), current.groups().iterator()));
    }

    /**
     * Brings the files into memory unless they are known not to fit, and tells whether they are there.
     */
    public boolean load(TableStore store)
    {
        content().base().filter(base -> !base.isTooLarge()).ifPresent(base -> base.read(store, _ -> {}).close());
        return isResident();
    }

    /**
     * Whether the files can be listed with no request to storage.
     */
    public boolean isResident()
    {
        return content().base().isEmpty();
    }

    public long retainedBytes()
    {
        Content current = content();
        long bytes = current.superseded().retainedBytes();
        for (FileGroup group : current.groups()) {
            bytes += group.retainedBytes();
        }
        return bytes;
    }

    /**
     * Frees the parsed statistics, which queries will parse again.
     */
    public void dropDerived()
    {
        for (FileGroup group : content.groups()) {
            group.derived().clear();
            group.chunk().derived().clear();
        }
    }

    Content content()
    {
        Content current = content;
        Optional<List<FileGroup>> loaded = current.base().flatMap(BaseFiles::resident);
        if (loaded.isPresent()) {
            List<FileGroup> groups = ImmutableList.<FileGroup>builder().addAll(live(loaded.get().iterator(), current.superseded())).addAll(current.groups()).build();
            current = new Content(Optional.empty(), current.superseded().emptyCopy(), groups);
            content = current;
        }
        return current;
    }

    static Iterator<FileGroup> live(Iterator<FileGroup> groups, FileKeySet superseded)
    {
        return Iterators.filter(Iterators.transform(groups, group -> group.without(superseded.find(group))), group -> !group.isEmpty());
    }
}
