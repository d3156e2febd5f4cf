package dev.silt.metadata.commit;

import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.storage.ConditionalPuts;
import dev.silt.metadata.storage.TableStore;
import io.airlift.log.Logger;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoOutputFile;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.SyncFailedException;
import java.nio.file.FileAlreadyExistsException;
import java.util.Arrays;

/**
 * Commits with the store's own put-if-absent. Stores report a lost race in several ways, and a retried request can collide
 * with its own first attempt, so any failure is settled by reading the commit back.
 */
public final class StorageCommitter
        implements Committer
{
    private static final Logger log = Logger.get(StorageCommitter.class);
    private static final int MAX_ATTEMPTS = 5;

    private final ConditionalPuts conditionalPuts = new ConditionalPuts();

    @Override
    public Outcome commit(TableStore store, long version, byte[] content)
    {
        conditionalPuts.require(store);
        return put(store, version, content);
    }

    /**
     * Commits without proving the store first, which is safe when every writer of the version has the same content.
     */
    static Outcome put(TableStore store, long version, byte[] content)
    {
        Location location = LogFile.commitLocation(store.root(), version);
        // Makes no request, so a refusal here, as of vended credentials, leaves no doubt
        TrinoOutputFile file = store.fileSystem().newOutputFile(location);
        boolean interrupted = false;
        try {
            for (int attempt = 0; ; attempt++) {
                // A cancelled statement must still learn its outcome, and storage clients refuse an interrupted thread
                interrupted |= Thread.interrupted();
                Backoff.pause(attempt);
                Exception failure;
                try {
                    file.createExclusive(content);
                    return new Outcome.Committed();
                }
                catch (UnsupportedOperationException e) {
                    throw ConditionalPuts.unsupported(store, e);
                }
                catch (SyncFailedException e) {
                    // Readers see it, but a crash may still undo it
                    return new Outcome.Unknown(e);
                }
                catch (IOException | RuntimeException e) {
                    failure = e;
                }

                interrupted |= Thread.interrupted();
                try {
                    return readBack(store, location, content);
                }
                catch (FileNotFoundException _) {
                    // A request over a network may still arrive. Sending the same bytes again is safe, and settles it.
                    // A disk also gives this answer for a file that it cannot open.
                    if (store.root().isLocal() && !(failure instanceof FileAlreadyExistsException)) {
                        throw store.storageError("write " + location, failure);
                    }
                }
                catch (IOException | RuntimeException e) {
                    log.warn("Cannot read back %s: %s", location, e);
                }
                if (attempt + 1 == MAX_ATTEMPTS) {
                    return new Outcome.Unknown(failure);
                }
                log.warn("Cannot tell yet whether %s was written: %s", location, failure);
            }
        }
        finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /**
     * Whether the stored commit is ours.
     *
     * @throws IOException also if the read ends while the two still agree, since that may be ours cut short
     */
    static Outcome readBack(TableStore store, Location location, byte[] content)
            throws IOException
    {
        try (InputStream input = store.fileSystem().newInputFile(location).newStream()) {
            byte[] stored = input.readNBytes(content.length + 1);
            int difference = Arrays.mismatch(stored, content);
            if (difference == stored.length) {
                throw new IOException("the read ended after %s bytes".formatted(stored.length));
            }
            return difference < 0 ? new Outcome.Committed() : new Outcome.Lost();
        }
    }
}
