package dev.silt.metadata.commit;

import com.google.common.hash.Hashing;
import io.airlift.log.Logger;
import io.trino.filesystem.FileEntry;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Creates a file only if it is absent, on a store that cannot do that itself. A writer puts a lock file, and goes on if it then sees no other.
 * Trino's own Delta Lake connector heeds the same files; no other program does.
 */
record LockFiles(TrinoFileSystem fileSystem, Location target)
{
    private static final Logger log = Logger.get(LockFiles.class);
    private static final String FOLDER = "_sb_lock";
    private static final Duration LEASE = Duration.ofMinutes(5);
    private static final int MAX_ATTEMPTS = 20;

    void create(byte[] content)
            throws IOException
    {
        // Named by the content, so that a writer who tries again finds its own lock
        Location lock = target.sibling(FOLDER).appendPath(prefix() + Hashing.sha256().hashBytes(content));
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            Backoff.pause(attempt);
            checkAbsent();
            Set<String> held = heldLocks();
            if (Set.of(lock.fileName()).containsAll(held) && createUnder(lock, content, !held.isEmpty())) {
                return;
            }
        }
        throw new IOException("another writer holds a lock on %s in %s, which ends within %s minutes".formatted(target.fileName(), lock.parentDirectory(), LEASE.toMinutes()));
    }

    /**
     * Returns false if another writer came at the same time.
     *
     * @param inDoubt whether an earlier write failed. It may still arrive, so its lock stays until the file is there.
     */
    private boolean createUnder(Location lock, byte[] content, boolean inDoubt)
            throws IOException
    {
        Instant start = Instant.now();
        String lease = "{\"clusterId\":\"silt\",\"owningQuery\":\"unknown\",\"expirationEpochMillis\":%s}".formatted(start.plus(LEASE).toEpochMilli());
        boolean keepLock = inDoubt;
        try {
            fileSystem.newOutputFile(lock).createOrOverwrite(lease.getBytes(UTF_8));
            if (!heldLocks().equals(Set.of(lock.fileName()))) {
                return false;
            }
            checkAbsent();
            // The write needs time too
            if (Instant.now().isAfter(start.plus(LEASE.dividedBy(2)))) {
                return false;
            }
            keepLock = true;
            fileSystem.newOutputFile(target).createOrOverwrite(content);
            keepLock = false;
            return true;
        }
        finally {
            if (!keepLock) {
                release(lock);
            }
        }
    }

    private Set<String> heldLocks()
            throws IOException
    {
        Set<String> held = new HashSet<>();
        for (FileIterator locks = fileSystem.listFiles(target.sibling(FOLDER)); locks.hasNext(); ) {
            FileEntry lock = locks.next();
            if (lock.lastModified().plus(LEASE).isBefore(Instant.now())) {
                release(lock.location());
            }
            else if (lock.location().fileName().startsWith(prefix())) {
                held.add(lock.location().fileName());
            }
        }
        return held;
    }

    private void checkAbsent()
            throws IOException
    {
        if (fileSystem.newInputFile(target).exists()) {
            throw new FileAlreadyExistsException(target.toString());
        }
    }

    private void release(Location lock)
    {
        try {
            fileSystem.deleteFile(lock);
        }
        catch (IOException e) {
            log.warn("Cannot delete %s: %s", lock, e);
        }
    }

    private String prefix()
    {
        return target.fileName() + ".sb-lock_";
    }
}
