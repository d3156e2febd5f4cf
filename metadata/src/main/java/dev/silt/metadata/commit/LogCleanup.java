package dev.silt.metadata.commit;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import dev.silt.metadata.action.Sidecar;
import dev.silt.metadata.checkpoint.Checkpoint;
import dev.silt.metadata.feature.TableConfiguration;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.feature.TableFeature;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.log.LogListing;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.metadata.storage.TableStore;
import io.trino.filesystem.FileEntry;
import io.trino.filesystem.FileIterator;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_TABLE;

/**
 * Deletes the log files that no version within {@code delta.logRetentionDuration} needs.
 */
final class LogCleanup
{
    private static final Duration DEFAULT_RETENTION = Duration.ofDays(30);
    // A younger sidecar may belong to a checkpoint that is still being written
    private static final Duration SIDECAR_GRACE = Duration.ofDays(1);
    private static final int LONG_LOG_FILES = 10_000;

    // Listing a long log after every checkpoint would cost more than the commits do
    private final Cache<TableRoot, Boolean> longLogs = CacheBuilder.newBuilder().expireAfterWrite(Duration.ofHours(1)).build();

    void run(TableStore store, Snapshot snapshot)
    {
        TableConfiguration configuration = snapshot.definition().configuration();
        if (!store.allowsMaintenance() || !configuration.flag(TableConfiguration.LOG_CLEANUP, true) || longLogs.getIfPresent(store.root()) != null) {
            return;
        }
        LogListing listing = LogListing.from(store, 0);
        if (listing.files().size() > LONG_LOG_FILES) {
            longLogs.put(store.root(), true);
        }
        Instant cutoff = Instant.now().minus(configuration.interval(TableConfiguration.LOG_RETENTION).orElse(DEFAULT_RETENTION));
        // Times need not rise with the version, so one young commit keeps all after it
        long lastExpired = listing.commits().headMap(snapshot.version(), true).values().stream()
                .takeWhile(commit -> !commit.modified().isAfter(cutoff))
                .mapToLong(LogFile::version)
                .max()
                .orElse(-1);
        Long kept = listing.checkpoints().floorKey(lastExpired);
        if (kept == null || kept < protectedBefore(snapshot.definition())) {
            return;
        }
        List<LogFile> expired = listing.files().stream().filter(file -> file.firstVersion() < kept || (file.kind() == LogFile.Kind.COMPACTION && file.firstVersion() == kept)).toList();
        if (expired.isEmpty() || !snapshot.isStillIn(store)) {
            return;
        }
        try {
            Map<String, FileEntry> sidecars = listSidecars(store);
            if (!sidecars.keySet().containsAll(sidecarsOf(store, listing.checkpoints().get(kept)))) {
                throw store.error(DELTA_LAKE_INVALID_TABLE, "the checkpoint of version %s lacks a sidecar, so the commits before it are kept".formatted(kept));
            }
            // Checkpoints go last, since they may hide commits that older readers cannot read
            delete(store, expired.stream().filter(file -> file.kind() != LogFile.Kind.CHECKPOINT));
            delete(store, expired.stream().filter(file -> file.kind() == LogFile.Kind.CHECKPOINT));
            deleteUnusedSidecars(store, sidecars);
        }
        catch (IOException e) {
            throw store.storageError("delete expired log files", e);
        }
    }

    /**
     * History before this version may only be deleted all at once.
     */
    private static long protectedBefore(TableDefinition definition)
    {
        return TableFeature.CHECKPOINT_PROTECTION.isSupportedBy(definition.protocol()) ? definition.configuration().number(TableConfiguration.CHECKPOINT_PROTECTION_VERSION).orElse(0L) : 0;
    }

    private static void delete(TableStore store, Stream<LogFile> files)
            throws IOException
    {
        store.fileSystem().deleteFiles(files.map(file -> LogFile.location(store.root(), file.name())).toList());
    }

    private static void deleteUnusedSidecars(TableStore store, Map<String, FileEntry> sidecars)
            throws IOException
    {
        Instant cutoff = Instant.now().minus(SIDECAR_GRACE);
        Map<String, FileEntry> unused = new HashMap<>(Maps.filterValues(sidecars, file -> file.lastModified().isBefore(cutoff)));
        if (unused.isEmpty()) {
            return;
        }
        // A version may have several checkpoints, each with sidecars of its own
        Iterator<LogFile> checkpoints = LogListing.from(store, 0).files().stream().filter(file -> file.kind() == LogFile.Kind.CHECKPOINT && file.parts() == 1).iterator();
        ReadAhead.map(checkpoints, ReadAhead.PROCESSORS, file -> sidecarsOf(store, ImmutableList.of(file))).drain(used -> used.forEach(unused::remove));
        store.fileSystem().deleteFiles(unused.values().stream().map(FileEntry::location).toList());
    }

    private static Map<String, FileEntry> listSidecars(TableStore store)
            throws IOException
    {
        Map<String, FileEntry> sidecars = new HashMap<>();
        for (FileIterator files = store.fileSystem().listFiles(LogFile.location(store.root(), Sidecar.FOLDER)); files.hasNext(); ) {
            FileEntry file = files.next();
            sidecars.put(file.location().fileName(), file);
        }
        return sidecars;
    }

    private static List<String> sidecarsOf(TableStore store, List<LogFile> checkpoint)
    {
        return Checkpoint.open(store, checkpoint).tableActions().stream()
                .filter(Sidecar.class::isInstance)
                .map(sidecar -> store.resolve(((Sidecar) sidecar).logPath()).fileName())
                .toList();
    }
}
