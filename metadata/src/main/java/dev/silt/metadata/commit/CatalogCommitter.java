package dev.silt.metadata.commit;

import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.storage.LogOwner;
import dev.silt.metadata.storage.TableStore;
import io.airlift.log.Logger;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoInputFile;

import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_TABLE;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.util.UUID.randomUUID;

/**
 * Commits to a catalog-managed table: stages a file, has the catalog ratify it, and publishes it. Other tables go straight to storage.
 */
public final class CatalogCommitter
        implements Committer
{
    private static final Logger log = Logger.get(CatalogCommitter.class);
    private static final int MAX_ATTEMPTS = 5;

    private final Committer storage = new StorageCommitter();

    @Override
    public Outcome commit(TableStore store, long version, byte[] content)
    {
        // A catalog takes over a table once its first version is written
        if (store.owner().isEmpty() || version == 0) {
            return storage.commit(store, version, content);
        }
        Outcome outcome = ratify(store, stage(store, version, content), content);
        if (outcome instanceof Outcome.Committed) {
            try {
                publish(store);
            }
            catch (RuntimeException e) {
                log.warn(e, "Cannot publish version %s of %s; it is committed, and the next writer will publish it", version, store.name());
            }
        }
        return outcome;
    }

    /**
     * Copies every ratified commit into {@code _delta_log}, in order, and only then tells the catalog. Other tables need nothing.
     */
    public static void publish(TableStore store)
    {
        store.owner().ifPresent(owner -> {
            List<LogOwner.StagedCommit> commits = owner.ratified().unpublished();
            for (LogOwner.StagedCommit commit : commits) {
                Location target = LogFile.commitLocation(store.root(), commit.version());
                switch (StorageCommitter.put(store, commit.version(), read(store, LogFile.of(commit).open(store)))) {
                    case Outcome.Committed _ -> {}
                    case Outcome.Lost _ -> throw store.error(DELTA_LAKE_INVALID_TABLE, "file %s is not the commit that the catalog ratified; delete it".formatted(target));
                    case Outcome.Unknown unknown -> throw store.storageError("write " + target, unknown.lastFailure());
                }
            }
            if (!commits.isEmpty()) {
                owner.published(commits.getLast().version());
            }
        });
    }

    private static LogOwner.StagedCommit stage(TableStore store, long version, byte[] content)
    {
        LogOwner.StagedCommit commit = new LogOwner.StagedCommit(version, "%s.%s.json".formatted(LogFile.prefix(version), randomUUID()), content.length, Instant.now());
        Location location = LogFile.location(store.root(), LogFile.of(commit).name());
        try {
            store.fileSystem().newOutputFile(location).createOrOverwrite(content);
            return commit;
        }
        catch (IOException e) {
            throw store.storageError("write " + location, e);
        }
    }

    private static Outcome ratify(TableStore store, LogOwner.StagedCommit commit, byte[] content)
    {
        LogOwner owner = store.owner().orElseThrow();
        // Once a request has gone unanswered it may still arrive, so no later refusal proves anything
        Optional<Exception> doubt = Optional.empty();
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            Backoff.pause(attempt);
            try {
                LogOwner.Answer answer = owner.propose(commit, content);
                if (answer == LogOwner.Answer.RATIFIED) {
                    return new Outcome.Committed();
                }
                if (answer == LogOwner.Answer.BACKLOG) {
                    publish(store);
                }
            }
            catch (IOException e) {
                doubt = Optional.of(e);
            }
            catch (RuntimeException e) {
                if (doubt.isEmpty()) {
                    throw e;
                }
            }
            // A cancelled statement must still learn its outcome, and clients refuse an interrupted thread
            boolean interrupted = Thread.interrupted();
            try {
                Optional<Outcome> outcome = settle(store, commit, content);
                if (outcome.isPresent()) {
                    return outcome.get();
                }
            }
            catch (RuntimeException e) {
                doubt = doubt.or(() -> Optional.of(e));
            }
            finally {
                if (interrupted) {
                    Thread.currentThread().interrupt();
                }
            }
        }
        return new Outcome.Unknown(doubt.orElseThrow(() -> store.error(TRANSACTION_CONFLICT, "its catalog takes no commit now; nothing was written, so run the statement again")));
    }

    /**
     * Empty while nobody has made the version.
     */
    private static Optional<Outcome> settle(TableStore store, LogOwner.StagedCommit commit, byte[] content)
    {
        LogOwner.Ratified ratified = store.owner().orElseThrow().ratified();
        if (ratified.latestVersion() < commit.version()) {
            return Optional.empty();
        }
        Optional<LogOwner.StagedCommit> winner = ratified.unpublished(commit.version());
        if (winner.isPresent()) {
            return Optional.of(winner.get().fileName().equals(commit.fileName()) ? new Outcome.Committed() : new Outcome.Lost());
        }
        Location published = LogFile.commitLocation(store.root(), commit.version());
        try {
            return Optional.of(StorageCommitter.readBack(store, published, content));
        }
        catch (IOException e) {
            throw store.readError(DELTA_LAKE_INVALID_TABLE, published, e);
        }
    }

    private static byte[] read(TableStore store, TrinoInputFile file)
    {
        try (InputStream input = file.newStream()) {
            return input.readAllBytes();
        }
        catch (IOException e) {
            throw store.readError(DELTA_LAKE_INVALID_TABLE, file.location(), e);
        }
    }
}
