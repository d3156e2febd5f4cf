package dev.silt.split;

import com.google.common.collect.ImmutableList;
import io.airlift.units.DataSize;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/**
 * Cuts large files into ranges and packs small ones together, so that a split is worth its scheduling.
 */
public final class SplitPacker
{
    private static final int MAX_PACKED_FILES = 32;
    private static final long MAX_PACKED_BYTES = 8 * 1024 * 1024;
    private static final double MIN_WEIGHT = 0.05;

    private final long maxSplitBytes;
    private final List<FileRange> pack = new ArrayList<>();
    private final Queue<FileSplit> ready = new ArrayDeque<>();
    private long packedBytes;

    public SplitPacker(DataSize maxSplitSize)
    {
        maxSplitBytes = maxSplitSize.toBytes();
    }

    public void add(FileRange file)
    {
        if (file.liveRows().isEmpty() && file.length() > maxSplitBytes) {
            long step = Math.ceilDiv(file.length(), Math.ceilDiv(file.length(), maxSplitBytes));
            for (long start = 0; start < file.length(); start += step) {
                ready.add(new FileSplit(ImmutableList.of(new FileRange(file.file(), start, Math.min(step, file.length() - start), file.liveRows(), file.fileId())), 1));
            }
            return;
        }
        long bytes = file.liveRows().isPresent() ? 0 : file.length();
        if (pack.size() == MAX_PACKED_FILES || packedBytes + bytes > Math.min(MAX_PACKED_BYTES, maxSplitBytes)) {
            flush();
        }
        pack.add(file);
        packedBytes += bytes;
    }

    public void flush()
    {
        if (!pack.isEmpty()) {
            ready.add(new FileSplit(pack, Math.clamp((double) packedBytes / maxSplitBytes, MIN_WEIGHT, 1)));
            pack.clear();
            packedBytes = 0;
        }
    }

    public Queue<FileSplit> ready()
    {
        return ready;
    }
}
