package dev.silt.metadata.index;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.action.DeletionVectorDescriptor;
import dev.silt.metadata.action.RemoveFile;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableRoot;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Derives an index from an older one by applying file actions in log order. Chunks that no action touches are shared.
 */
public final class FileIndexBuilder
{
    // Bounds the actions held as objects, whatever the size of a commit
    private static final int MAX_PENDING_ACTIONS = 32 * FileChunk.MAX_SIZE;
    private static final long MAX_PENDING_STATISTICS = 16 * 1024 * 1024;

    private final TableRoot root;
    private final Optional<BaseFiles> base;
    private final FileKeySet supersededInBase;
    private final Map<String, AddFile> pending = new LinkedHashMap<>();
    private List<FileGroup> groups;
    private FileKeySet superseded;
    private long pendingStatistics;

    public FileIndexBuilder(TableRoot root, FileIndex previous)
    {
        FileIndex.Content content = previous.content();
        this.root = root;
        this.base = content.base();
        this.groups = content.groups();
        this.superseded = new FileKeySet(root);
        this.supersededInBase = new FileKeySet(root);
        supersededInBase.addAll(content.superseded());
    }

    public void add(AddFile add)
    {
        // A path is live once, with the vector of its newest add
        superseded.addPath(add.file().path());
        pending.put(root.key(add.file().path()), add);
        pendingStatistics += add.stats().map(String::length).orElse(0);
        flushIfFull();
    }

    public void remove(RemoveFile remove)
    {
        DataFile file = remove.file();
        String vectorId = DeletionVectorDescriptor.uniqueId(file.deletionVector());
        superseded.addFile(file);
        pending.computeIfPresent(root.key(file.path()), (_, add) -> DeletionVectorDescriptor.uniqueId(add.file().deletionVector()).equals(vectorId) ? null : add);
        flushIfFull();
    }

    public FileIndex build()
    {
        flush();
        return new FileIndex(new FileIndex.Content(base, supersededInBase, ImmutableList.copyOf(groups)));
    }

    private void flushIfFull()
    {
        if (superseded.size() >= MAX_PENDING_ACTIONS || (pendingStatistics >= MAX_PENDING_STATISTICS && pending.size() % FileChunk.MAX_SIZE == 0)) {
            flush();
        }
    }

    private void flush()
    {
        if (superseded.isEmpty()) {
            return;
        }
        List<FileGroup> kept = new ArrayList<>();
        List<AddFile> files = new ArrayList<>();
        FileIndex.live(groups.iterator(), superseded).forEachRemaining(group -> {
            // A chunk that is mostly dead gives up its memory
            if (group.size() * 8 < group.chunk().size() && files.size() < MAX_PENDING_ACTIONS) {
                files.addAll(group.addFiles());
            }
            else {
                kept.add(group);
            }
        });
        files.addAll(pending.values());
        // Merging like a binary counter keeps small chunks few, and rebuilds a file's entry ten times at most
        while (!kept.isEmpty() && kept.getLast().size() <= files.size() && kept.getLast().size() + files.size() <= FileChunk.MAX_SIZE) {
            files.addAll(0, kept.removeLast().addFiles());
        }
        ReadAhead.map(Lists.partition(files, FileChunk.MAX_SIZE).iterator(), ReadAhead.PROCESSORS, part -> new FileGroup(FileChunk.of(root, part))).drain(kept::add);

        if (base.isPresent()) {
            supersededInBase.addAll(superseded);
        }
        groups = kept;
        superseded = new FileKeySet(root);
        pending.clear();
        pendingStatistics = 0;
    }
}
