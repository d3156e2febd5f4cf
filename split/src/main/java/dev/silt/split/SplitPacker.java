package dev.silt.split;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import io.airlift.units.DataSize;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;

/**
 * Cuts large files into ranges and packs small ones together, so that a split is worth its scheduling.
 */
public final class SplitPacker
        extends AbstractIterator<FileSplit>
{
    private static final int MAX_PACKED_FILES = 32;
    private static final long MAX_PACKED_BYTES = 8 * 1024 * 1024;
    private static final double MIN_WEIGHT = 0.05;

    private final PeekingIterator<FileRange> files;
    private final long maxSplitBytes;
    private final Queue<FileSplit> parts = new ArrayDeque<>();

    public SplitPacker(Iterator<FileRange> files, DataSize maxSplitSize)
    {
        this.files = Iterators.peekingIterator(files);
        this.maxSplitBytes = maxSplitSize.toBytes();
    }

    @Override
    protected FileSplit computeNext()
    {
        if (parts.isEmpty() && files.hasNext() && bytesToRead(files.peek()) > maxSplitBytes) {
            cut(files.next());
        }
        if (!parts.isEmpty()) {
            return parts.remove();
        }
        List<FileRange> pack = new ArrayList<>();
        long bytes = 0;
        while (files.hasNext() && pack.size() < MAX_PACKED_FILES && (pack.isEmpty() || bytes + bytesToRead(files.peek()) <= Math.min(MAX_PACKED_BYTES, maxSplitBytes))) {
            bytes += bytesToRead(files.peek());
            pack.add(files.next());
        }
        return pack.isEmpty() ? endOfData() : new FileSplit(pack, Math.clamp((double) bytes / maxSplitBytes, MIN_WEIGHT, 1));
    }

    private void cut(FileRange file)
    {
        long step = Math.ceilDiv(file.length(), Math.ceilDiv(file.length(), maxSplitBytes));
        for (long start = 0; start < file.length(); start += step) {
            parts.add(new FileSplit(ImmutableList.of(new FileRange(file.file(), start, Math.min(step, file.length() - start), file.liveRows(), file.fileId())), 1));
        }
    }

    private static long bytesToRead(FileRange file)
    {
        return file.liveRows().isPresent() ? 0 : file.length();
    }
}
