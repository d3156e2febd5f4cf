package dev.silt.metadata.maintenance;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.primitives.Longs;
import dev.silt.metadata.action.CommitInfo;
import dev.silt.metadata.commit.Operation;
import dev.silt.metadata.feature.TableConfiguration;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.history.History;
import dev.silt.metadata.log.VersionChecksum.Totals;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableStore;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

import static com.google.common.base.Preconditions.checkArgument;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * Deletes the files that no retained version needs. As in Spark, a commit marks the start and another the end.
 */
public record Vacuum(MaintainedTable table)
{
    private static final String END = "VACUUM END";
    private static final String OLDEST_RETAINED = "oldestRetainedVersion";
    private static final String START_VERSION = "startVersion";
    // A store deletes the files of one request in turn
    private static final int FILES_PER_REQUEST = 125;
    // After this long, a vacuum with no end is taken to have crashed
    private static final Duration LONGEST_RUN = Duration.ofDays(1);

    /**
     * A concurrent restore can save files, so fewer may be deleted than were obsolete.
     */
    public record Result(long oldestRetainedVersion, Totals obsolete, Totals deleted) {}

    /**
     * Refuses a table that may not be vacuumed, or not with this retention.
     */
    public static void check(TableStore store, TableDefinition definition, Duration retention)
    {
        checkArgument(!retention.isNegative(), "retention is negative");
        store.checkMaintenanceAllowed("VACUUM");
        // A feature that we do not know may keep files of its own
        definition.checkWritable(store);
        if (tableRetention(store, definition).filter(own -> own.compareTo(retention) > 0).isPresent()) {
            throw store.error(INVALID_PROCEDURE_ARGUMENT, "the retention is shorter than the table's own, %s = %s; give a longer one, or change that property"
                    .formatted(TableConfiguration.FILE_RETENTION, definition.configuration().get(TableConfiguration.FILE_RETENTION).orElseThrow()));
        }
    }

    /**
     * Empty unless the table states one.
     */
    public static Optional<Duration> tableRetention(TableStore store, TableDefinition definition)
    {
        return store.checked(() -> definition.configuration().interval(TableConfiguration.FILE_RETENTION));
    }

    public Result run(Duration retention, boolean dryRun)
    {
        return table.store().checked(() -> {
            TableStore store = table.store();
            // Before the snapshot, so that every file written since is younger
            Instant cutoff = Instant.now().minus(retention);
            Snapshot snapshot = table.latest();
            check(store, snapshot.definition(), retention);
            RetainedVersions retained = new RetainedVersions(table, snapshot, cutoff);
            try (ObsoleteFiles files = new ObsoleteFiles(store, snapshot.schema(), retained, cutoff)) {
                files.list();
                Totals obsolete = files.forEachBatch(() -> {}, _ -> {});
                if (dryRun) {
                    return new Result(retained.oldest(), obsolete, Totals.NONE);
                }
                long start = table.note(snapshot, table.operation(Operation.VACUUM_START)
                        .withParameter("specifiedRetentionMillis", Long.toString(retention.toMillis()))
                        .withParameter("defaultRetentionMillis", Long.toString(snapshot.definition().configuration().tombstoneRetention().toMillis()))
                        .withParameter(OLDEST_RETAINED, Long.toString(retained.oldest()))
                        .withMetrics(ImmutableMap.of("numFilesToDelete", obsolete.files(), "sizeOfDataToDelete", obsolete.bytes())));
                return new Result(retained.oldest(), obsolete, delete(snapshot, start, retained, files));
            }
            catch (IOException e) {
                throw store.storageError("buffer its listing on the local disk", e);
            }
        });
    }

    /**
     * Refuses to bring back a version whose files a vacuum may be deleting right now.
     */
    static void checkNoneEndangers(TableStore store, Snapshot latest, long version)
    {
        History history = new History(store, latest);
        long since = Math.max(version, history.lastCommitAt(Instant.now().minus(LONGEST_RUN)).orElse(-1));
        // By the version that started it, the oldest version that a vacuum retains
        NavigableMap<Long, Long> running = new TreeMap<>();
        history.read(history.versions().tailSet(since, false), commit -> Map.entry(commit.version(), commit.info())).drain(commit -> commit.getValue().ifPresent(info -> {
            String operation = info.text("operation").orElse("");
            if (operation.equals(Operation.VACUUM_START)) {
                running.put(commit.getKey(), parameter(info, OLDEST_RETAINED).orElse(Long.MAX_VALUE));
            }
            else if (operation.equals(END)) {
                // Spark does not say which one ended
                parameter(info, START_VERSION).or(() -> Maps.filterValues(running, oldest -> oldest == Long.MAX_VALUE).keySet().stream().findFirst()).ifPresent(running::remove);
            }
        }));
        running.forEach((start, oldest) -> {
            if (version < oldest) {
                throw store.error(TRANSACTION_CONFLICT, "the vacuum that started at version %s may be deleting the files of version %s; try again when it has ended, or a day after it started"
                        .formatted(start, version));
            }
        });
    }

    private Totals delete(Snapshot snapshot, long start, RetainedVersions retained, ObsoleteFiles files)
            throws IOException
    {
        Operation end = table.operation(END).withParameter(START_VERSION, Long.toString(start));
        Totals deleted;
        try {
            deleted = files.forEachBatch(retained::catchUp, this::delete);
        }
        catch (IOException | RuntimeException e) {
            noteFailure(snapshot, end, e);
            throw e;
        }
        table.note(snapshot, end.withParameter("status", "COMPLETED").withMetrics(ImmutableMap.of("numDeletedFiles", deleted.files(), "sizeOfDeletedFiles", deleted.bytes())));
        return deleted;
    }

    private void delete(List<ObsoleteFiles.Candidate> batch)
    {
        if (Thread.interrupted()) {
            throw ReadAhead.interrupted(new InterruptedException());
        }
        // None may still be deleting once the end is committed
        ReadAhead.runAll(Lists.transform(Lists.partition(batch, FILES_PER_REQUEST), part -> () -> deleteNow(part)));
    }

    private void deleteNow(List<ObsoleteFiles.Candidate> files)
    {
        try {
            table.store().fileSystem().deleteFiles(files.stream().map(file -> table.store().root().child(file.path())).toList());
        }
        catch (IOException e) {
            throw table.store().storageError("delete unused files", e);
        }
    }

    private void noteFailure(Snapshot snapshot, Operation end, Exception failure)
    {
        // A cancelled vacuum must still say that it has ended
        boolean interrupted = Thread.interrupted();
        try {
            table.note(snapshot, end.withParameter("status", "FAILED"));
        }
        catch (RuntimeException e) {
            failure.addSuppressed(e);
        }
        finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static Optional<Long> parameter(CommitInfo info, String name)
    {
        return info.map("operationParameters").map(parameters -> parameters.get(name)).map(Longs::tryParse);
    }
}
