package dev.silt.metadata.storage;

import io.airlift.log.Logger;
import io.trino.filesystem.FileMayHaveAlreadyExistedException;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.UUID.randomUUID;

/**
 * Proves that a store enforces conditional puts. Some take the condition and ignore it, and there one commit would overwrite another in silence.
 */
public final class ConditionalPuts
{
    private static final Logger log = Logger.get(ConditionalPuts.class);
    // A store that looks first and writes second passes when asked in turn
    private static final int RACERS = 4;
    private static final int MAX_LATER_PUTS = 3;

    private final Set<String> proven = ConcurrentHashMap.newKeySet();

    /**
     * Makes requests only until the table's bucket has passed once. They go to the table's folder, since credentials may reach no further.
     */
    public void require(TableStore store)
    {
        String bucket = store.root().authority();
        if (store.root().isLocal() || proven.contains(bucket)) {
            return;
        }
        // Not a hidden name, so that a vacuum removes what a crash leaves
        Location probe = store.root().child("silt-probe-%s.tmp".formatted(randomUUID()));
        try {
            prove(store, probe);
            proven.add(bucket);
        }
        finally {
            try {
                store.fileSystem().deleteFile(probe);
            }
            catch (IOException | RuntimeException e) {
                log.warn(e, "Cannot delete %s", probe);
            }
        }
    }

    private static void prove(TableStore store, Location probe)
    {
        long successes = ReadAhead.map(IntStream.range(0, RACERS).iterator(), RACERS, _ -> put(store, probe)).toList().stream().filter(Optional::isEmpty).count();
        Optional<Exception> failure = Optional.empty();
        for (int attempt = 0; successes <= 1 && attempt < MAX_LATER_PUTS; attempt++) {
            Optional<Exception> answer = put(store, probe);
            if (answer.filter(refusal -> refusal instanceof FileAlreadyExistsException || refusal instanceof FileMayHaveAlreadyExistedException).isPresent()) {
                return;
            }
            successes += answer.isEmpty() ? 1 : 0;
            failure = answer.isPresent() ? answer : failure;
        }
        if (successes <= 1) {
            throw store.storageError("write to " + store.root(), failure.orElseThrow());
        }
        throw store.error(NOT_SUPPORTED, ("the store of %s does not enforce conditional puts (If-None-Match), so one commit could overwrite another; nothing was committed. "
                + "Upgrade or configure the store, or move the table").formatted(store.root().authority()));
    }

    /**
     * Empty if the store took it.
     */
    private static Optional<Exception> put(TableStore store, Location probe)
    {
        try {
            store.fileSystem().newOutputFile(probe).createExclusive(randomUUID().toString().getBytes(UTF_8));
            return Optional.empty();
        }
        catch (UnsupportedOperationException e) {
            throw unsupported(store, e);
        }
        catch (IOException | RuntimeException e) {
            return Optional.of(e);
        }
    }

    public static TrinoException unsupported(TableStore store, UnsupportedOperationException cause)
    {
        return store.error(NOT_SUPPORTED, "its file system cannot create a file atomically, which a safe commit needs", cause);
    }
}
