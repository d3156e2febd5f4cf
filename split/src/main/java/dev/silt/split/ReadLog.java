package dev.silt.split;

import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.index.ChunkView;
import dev.silt.metadata.index.FileGroup;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.lang.Math.addExact;
import static java.util.stream.Collectors.groupingBy;

/**
 * What one statement has read of one snapshot: the filters, for conflict checks, and the files whose rows it may delete.
 * Rows carry a file's number here in place of its log entry.
 */
public final class ReadLog
{
    private final List<AtomicReference<ScanRead>> reads = new CopyOnWriteArrayList<>();
    private final NavigableMap<Integer, FileGroup> groupsByFirstId = new TreeMap<>();
    private int nextId;

    /**
     * Records a scan. Its filter may be narrowed before it reads anything.
     */
    AtomicReference<ScanRead> record(ScanRead read)
    {
        AtomicReference<ScanRead> reference = new AtomicReference<>(read);
        reads.add(reference);
        return reference;
    }

    public List<ScanRead> reads()
    {
        return reads.stream().map(AtomicReference::get).collect(toImmutableList());
    }

    /**
     * Numbers the group's files in the order of their positions, and returns the first number.
     */
    synchronized int number(FileGroup group)
    {
        int first = nextId;
        groupsByFirstId.put(first, group);
        nextId = addExact(nextId, group.size());
        return first;
    }

    public synchronized Map<Integer, AddFile> files(Set<Integer> ids)
    {
        ImmutableMap.Builder<Integer, AddFile> files = ImmutableMap.builder();
        ids.stream().collect(groupingBy(groupsByFirstId::floorKey)).forEach((first, idsInGroup) -> {
            FileGroup group = groupsByFirstId.get(first);
            int[] positions = group.positions();
            ChunkView view = new ChunkView(group.chunk());
            idsInGroup.forEach(id -> files.put(id, view.addFile(positions[id - first])));
        });
        return files.buildOrThrow();
    }
}
