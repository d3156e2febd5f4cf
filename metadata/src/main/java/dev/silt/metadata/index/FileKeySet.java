package dev.silt.metadata.index;

import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.action.DeletionVectorDescriptor;
import dev.silt.metadata.storage.TableRoot;
import io.airlift.slice.Slice;
import io.airlift.slice.XxHash64;
import it.unimi.dsi.fastutil.longs.LongIterator;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Optional;

import static io.airlift.slice.Slices.utf8Slice;

/**
 * Names logical files, by path and deletion vector or by path alone. It keeps two independent hashes of each, 118 bits in all,
 * so that a commit of millions of files needs no strings.
 */
public final class FileKeySet
{
    private static final long POSITION_MASK = FileChunk.MAX_SIZE - 1;
    private static final int MAX_KEYS_TO_SEARCH = 64;
    private static final String ANY_VECTOR = "*";
    private static final int BYTES_PER_KEY = 40;

    private final TableRoot root;
    private final LongSet paths = new LongOpenHashSet();
    private final LongSet files = new LongOpenHashSet();

    public FileKeySet(TableRoot root)
    {
        this.root = root;
    }

    /**
     * Adds the file whatever its deletion vector.
     */
    public void addPath(String logPath)
    {
        add(logPath, ANY_VECTOR);
    }

    public void addFile(DataFile file)
    {
        add(file.path(), DeletionVectorDescriptor.uniqueId(file.deletionVector()));
    }

    /**
     * Undoes {@link #addFile}.
     */
    public void removeFile(DataFile file)
    {
        files.remove(fileHash(key(root, utf8Slice(file.path())), DeletionVectorDescriptor.uniqueId(file.deletionVector())));
    }

    public boolean contains(DataFile file)
    {
        Slice key = key(root, utf8Slice(file.path()));
        return paths.contains(pathHash(key)) && contains(key, file.deletionVector());
    }

    public boolean isEmpty()
    {
        return files.isEmpty();
    }

    /**
     * The files of the group that this set names.
     */
    public FileGroup find(FileGroup group)
    {
        BitSet candidates = paths.isEmpty() ? new BitSet(0) : candidates(group.chunk().pathHashes());
        if (candidates.isEmpty()) {
            return group.none();
        }
        ChunkView view = new ChunkView(group.chunk());
        return group.filter(position -> candidates.get(position) && contains(key(root, view.path(position)), view.deletionVector(position)));
    }

    FileKeySet emptyCopy()
    {
        return new FileKeySet(root);
    }

    int size()
    {
        return files.size();
    }

    void addAll(FileKeySet other)
    {
        paths.addAll(other.paths);
        files.addAll(other.files);
    }

    long retainedBytes()
    {
        return (long) files.size() * BYTES_PER_KEY;
    }

    static Slice key(TableRoot root, Slice logPath)
    {
        return TableRoot.isPlain(logPath) ? logPath : utf8Slice(root.key(logPath.toStringUtf8()));
    }

    static long pathHash(Slice key)
    {
        return XxHash64.hash(key) & ~POSITION_MASK;
    }

    private void add(String logPath, String vectorId)
    {
        Slice key = key(root, utf8Slice(logPath));
        paths.add(pathHash(key));
        files.add(fileHash(key, vectorId));
    }

    private boolean contains(Slice key, Optional<DeletionVectorDescriptor> vector)
    {
        return files.contains(fileHash(key, ANY_VECTOR)) || files.contains(fileHash(key, DeletionVectorDescriptor.uniqueId(vector)));
    }

    private static long fileHash(Slice key, String vectorId)
    {
        return XxHash64.hash(XxHash64.hash(utf8Slice(vectorId)), key);
    }

    private BitSet candidates(long[] sortedHashes)
    {
        BitSet candidates = new BitSet(0);
        if (paths.size() > MAX_KEYS_TO_SEARCH) {
            for (long entry : sortedHashes) {
                if (paths.contains(entry & ~POSITION_MASK)) {
                    candidates.set((int) (entry & POSITION_MASK));
                }
            }
            return candidates;
        }
        for (LongIterator hashes = paths.iterator(); hashes.hasNext(); ) {
            long hash = hashes.nextLong();
            int found = Arrays.binarySearch(sortedHashes, hash);
            for (int i = found < 0 ? -found - 1 : found; i < sortedHashes.length && (sortedHashes[i] & ~POSITION_MASK) == hash; i++) {
                candidates.set((int) (sortedHashes[i] & POSITION_MASK));
            }
        }
        return candidates;
    }
}
