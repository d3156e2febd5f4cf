package dev.silt.metadata.index;

import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.DataFile;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntPredicate;

import static com.google.common.base.Strings.nullToEmpty;
import static com.google.common.collect.ImmutableList.toImmutableList;

/**
 * Some of the files of one chunk: those that are live, or those that a filter kept. It never changes.
 */
public final class FileGroup
{
    private static final int OVERHEAD_BYTES = 320;

    private final FileChunk chunk;
    private final BitSet positions;
    private final int size;
    private final Derivations derived = new Derivations();
    private volatile boolean listed;

    private record Listing(List<DataFile> files)
            implements Derivations.Derived
    {
        private static final int BYTES_PER_FILE = 160;
        private static final int BYTES_PER_PART = 200;

        @Override
        public long retainedBytes()
        {
            long bytes = 0;
            for (DataFile file : files) {
                bytes += BYTES_PER_FILE + file.path().length() + file.deletionVector().map(vector -> BYTES_PER_PART + vector.pathOrInlineDv().length()).orElse(0);
                for (Map.Entry<String, String> value : file.partitionValues().entrySet()) {
                    bytes += BYTES_PER_PART + value.getKey().length() + nullToEmpty(value.getValue()).length();
                }
            }
            return bytes;
        }
    }

    public FileGroup(FileChunk chunk)
    {
        this(chunk, new BitSet(chunk.size()), chunk.size());
        positions.set(0, size);
    }

    private FileGroup(FileChunk chunk, BitSet positions, int size)
    {
        this.chunk = chunk;
        this.positions = positions;
        this.size = size;
    }

    public FileChunk chunk()
    {
        return chunk;
    }

    public int size()
    {
        return size;
    }

    public boolean isEmpty()
    {
        return size == 0;
    }

    public boolean contains(int position)
    {
        return positions.get(position);
    }

    public int[] positions()
    {
        int[] result = new int[size];
        int position = -1;
        for (int i = 0; i < size; i++) {
            position = positions.nextSetBit(position + 1);
            result[i] = position;
        }
        return result;
    }

    /**
     * This same group when all files pass, so that what was derived from it is used again.
     */
    public FileGroup filter(IntPredicate test)
    {
        BitSet kept = new BitSet();
        for (int position = positions.nextSetBit(0); position >= 0; position = positions.nextSetBit(position + 1)) {
            if (test.test(position)) {
                kept.set(position);
            }
        }
        return retain(kept);
    }

    /**
     * As {@link #filter}, for the positions in a set, which it takes over.
     */
    public FileGroup retain(BitSet kept)
    {
        kept.and(positions);
        int count = kept.cardinality();
        return count == size ? this : new FileGroup(chunk, kept, count);
    }

    public FileGroup none()
    {
        return new FileGroup(chunk, new BitSet(0), 0);
    }

    public FileGroup without(FileGroup other)
    {
        return other.isEmpty() ? this : filter(position -> !other.contains(position));
    }

    public List<DataFile> dataFiles()
    {
        ChunkView view = new ChunkView(chunk);
        return positions.stream().mapToObj(view::dataFile).collect(toImmutableList());
    }

    /**
     * As {@link #dataFiles}, for a program that lists a table again and again. From the second call on, the objects are kept.
     *
     * @param room the bytes that may still be kept, from which these are taken
     */
    public List<DataFile> listedFiles(AtomicLong room)
    {
        Listing listing = derived.get(Listing.class, Listing.class);
        if (listing == null) {
            listing = new Listing(dataFiles());
            if (listed && room.addAndGet(-listing.retainedBytes()) >= 0) {
                derived.put(Listing.class, listing);
            }
            listed = true;
        }
        return listing.files();
    }

    public boolean isListingKept()
    {
        return derived.get(Listing.class, Listing.class) != null;
    }

    public List<AddFile> addFiles()
    {
        ChunkView view = new ChunkView(chunk);
        return positions.stream().mapToObj(view::addFile).collect(toImmutableList());
    }

    public Derivations derived()
    {
        return derived;
    }

    long retainedBytes()
    {
        return OVERHEAD_BYTES + chunk.retainedBytes() + derived.retainedBytes();
    }
}
