package dev.silt.metadata.maintenance;

import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.deletion.DeletionVectors;
import dev.silt.metadata.storage.TableStore;
import io.airlift.slice.XxHash64;
import it.unimi.dsi.fastutil.longs.Long2ByteOpenHashMap;

import java.util.List;

import static io.airlift.slice.Slices.utf8Slice;

/**
 * What a log says of the files in its table's folder. It keeps a hash and a byte for each; two that collide are both kept.
 */
final class ReferencedFiles
{
    private static final int LOGGED = 1;
    private static final int NEEDED = 2;
    private static final int UNSEEN = 4;

    private final TableStore store;
    private final String prefix;
    private final Long2ByteOpenHashMap marks = new Long2ByteOpenHashMap();
    private long unseen;

    ReferencedFiles(TableStore store)
    {
        this.store = store;
        this.prefix = store.root().location().toString();
    }

    /**
     * A file of the latest version, which a listing must show.
     */
    void addLive(DataFile file)
    {
        mark(file, LOGGED | NEEDED | UNSEEN);
    }

    void addNeeded(DataFile file)
    {
        mark(file, LOGGED | NEEDED);
    }

    /**
     * A file that was committed once, and so is of no write in flight.
     */
    void addLogged(DataFile file)
    {
        mark(file, LOGGED);
    }

    /**
     * @param linkedNames those of the files that it is a symbolic link to. They are kept even if the link is obsolete, since a restore may yet save it
     */
    void markListed(String path, List<String> linkedNames)
    {
        linkedNames.forEach(name -> put(nameHash(name), NEEDED));
        long key = hash(path);
        byte old = marks.get(key);
        if ((old & UNSEEN) != 0) {
            marks.put(key, (byte) (old & ~UNSEEN));
            unseen--;
        }
    }

    /**
     * How many live files the listing has not shown.
     */
    long unlisted()
    {
        return unseen;
    }

    boolean isNeeded(String path)
    {
        return ((marks.get(hash(path)) | marks.get(nameHash(path))) & NEEDED) != 0;
    }

    boolean isLogged(String path)
    {
        return (marks.get(hash(path)) & LOGGED) != 0;
    }

    private void mark(DataFile file, int mark)
    {
        mark(store.resolve(file.path()).toString(), mark);
        file.deletionVector().flatMap(vector -> DeletionVectors.location(store, vector)).ifPresent(location -> mark(location.toString(), mark));
    }

    private void mark(String url, int mark)
    {
        String path = url.startsWith(prefix) ? url.substring(prefix.length() - 1) : "//";
        if (path.contains("//") || path.contains("/./") || path.contains("/../")) {
            // It may be another spelling of a file in the folder, as by s3a: or through a link, so its name protects every namesake
            put(nameHash(url), mark & NEEDED);
        }
        else {
            put(hash(path.substring(1)), mark);
        }
    }

    private void put(long key, int mark)
    {
        byte old = marks.get(key);
        if ((mark & ~old) != 0) {
            marks.put(key, (byte) (old | mark));
            unseen += (mark & ~old & UNSEEN) == 0 ? 0 : 1;
        }
    }

    private static long hash(String path)
    {
        return XxHash64.hash(utf8Slice(path));
    }

    private static long nameHash(String path)
    {
        return hash("/" + path.substring(path.lastIndexOf('/') + 1));
    }
}
