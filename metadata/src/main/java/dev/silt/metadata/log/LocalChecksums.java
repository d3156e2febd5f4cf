package dev.silt.metadata.log;

import dev.silt.metadata.storage.TableStore;

import java.io.IOException;

/**
 * On a local disk, Hadoop keeps a hidden checksum beside each file that it writes, and refuses the file once the two differ.
 */
final class LocalChecksums
{
    private LocalChecksums() {}

    /**
     * To be called before a file of the log is replaced.
     */
    static void delete(TableStore store, String name)
            throws IOException
    {
        if (store.root().isLocal()) {
            store.fileSystem().deleteFile(LogFile.location(store.root(), "." + name + ".crc"));
        }
    }
}
