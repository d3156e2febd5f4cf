package dev.silt.plugin.catalog;

import com.google.common.hash.Hashing;
import io.airlift.log.Logger;
import io.trino.spi.TrinoException;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.UUID.randomUUID;

/**
 * A lock that is a file. One that its holder could not delete is taken over: at once by the same process, and by others when it is old.
 */
record NameLock(Folder folder, String file)
{
    static final String SUFFIX = ".lock";
    // A holder needs it for a few requests, so this outlasts their retries and any difference of clocks
    static final Duration LEASE = Duration.ofMinutes(10);

    private static final Logger log = Logger.get(NameLock.class);
    private static final String PROCESS = randomUUID() + "/";
    private static final Set<String> IN_USE = ConcurrentHashMap.newKeySet();

    /**
     * Returns false, having done nothing, if another holds the lock.
     */
    boolean tryRun(Runnable change)
    {
        // Unique, so that a lost reply can be told from a lost race
        String id = PROCESS + randomUUID();
        Entry ours = Entry.at(Optional.of(id), false);
        IN_USE.add(id);
        try {
            if (!folder.create(file, ours) && !takeOver(ours)) {
                return false;
            }
            try {
                change.run();
                return true;
            }
            finally {
                release();
            }
        }
        finally {
            IN_USE.remove(id);
        }
    }

    private boolean takeOver(Entry ours)
    {
        Optional<String> holder = holder();
        if (holder.isEmpty() || !isAbandoned(holder.get())) {
            return false;
        }
        // Storage cannot replace a file on a condition, so those who would replace this one take a lock of their own
        AtomicBoolean taken = new AtomicBoolean();
        new NameLock(folder, Hashing.sha256().hashString(holder.get(), UTF_8) + SUFFIX).tryRun(() -> {
            if (holder().equals(holder)) {
                folder.overwrite(file, ours);
                taken.set(true);
            }
        });
        return taken.get();
    }

    private Optional<String> holder()
    {
        return folder.read(file).flatMap(Entry::location);
    }

    private boolean isAbandoned(String holder)
    {
        return holder.startsWith(PROCESS) ? !IN_USE.contains(holder) : folder.modified(file).filter(time -> time.plus(LEASE).isBefore(Instant.now())).isPresent();
    }

    private void release()
    {
        try {
            folder.delete(file);
        }
        catch (TrinoException e) {
            log.warn(e, "Cannot release %s", folder.root().child(file));
        }
    }
}
