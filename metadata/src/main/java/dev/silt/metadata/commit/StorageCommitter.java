package dev.silt.metadata.commit;

import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.storage.TableStore;
import io.airlift.log.Logger;
import io.trino.filesystem.Location;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

/**
 * Commits with the store's own put-if-absent. Stores report a lost race in several ways, and a retried request can collide
 * with its own first attempt, so any failure is settled by reading the commit back.
 */
public final class StorageCommitter
        implements Committer
{
    private static final Logger log = Logger.get(StorageCommitter.class);
    private static final int MAX_ATTEMPTS = 5;

    @Override
    public Outcome commit(TableStore store, long version, byte[] content)
    {
        Location location = LogFile.commitLocation(store.root(), version);
        for (int attempt = 0; ; attempt++) {
            Backoff.pause(attempt);
            Exception failure;
            try {
                store.fileSystem().newOutputFile(location).createExclusive(content);
                return new Outcome.Committed();
            }
            catch (UnsupportedOperationException e) {
                throw store.error(NOT_SUPPORTED, "its file system cannot create a file atomically, which a safe commit needs", e);
            }
            catch (IOException | RuntimeException e) {
                failure = e;
            }

            try (InputStream stored = store.fileSystem().newInputFile(location).newStream()) {
                return Arrays.equals(stored.readNBytes(content.length + 1), content) ? new Outcome.Committed() : new Outcome.Lost();
            }
            catch (FileNotFoundException _) {
                // A request over a network may still arrive. Sending the same bytes again is safe, and settles it.
                if (store.root().isLocal()) {
                    throw store.storageError("write " + location, failure);
                }
            }
            catch (IOException | RuntimeException e) {
                log.warn(e, "Cannot read back %s", location);
            }
            log.warn(failure, "Cannot tell whether %s was written", location);
            if (attempt + 1 == MAX_ATTEMPTS) {
                return new Outcome.Unknown(failure);
            }
        }
    }
}
