package dev.silt.plugin.statistics;

import com.google.common.collect.Maps;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.storage.TableStore;
import io.airlift.json.JsonCodec;
import io.airlift.log.Logger;
import io.airlift.units.DataSize;
import io.trino.filesystem.FileEntry;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.airlift.slice.Slices.wrappedBuffer;
import static io.airlift.units.DataSize.Unit.MEGABYTE;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;

/**
 * The file of extended statistics, in the place and the format of Trino's own connector. That one ignores the fields that begin with {@code silt}.
 *
 * @param entry as a listing showed it
 * @param content absent when it cannot be understood
 */
record StatisticsFile(FileEntry entry, Optional<ExtendedStatistics> content)
{
    private static final Logger log = Logger.get(StatisticsFile.class);
    private static final String NAME = "_trino_meta/extended_stats.json";
    private static final String OLD_NAME = "_starburst_meta/extendeded_stats.json";
    private static final long MODEL_VERSION = 4;
    private static final DataSize MAX_SIZE = DataSize.of(64, MEGABYTE);
    // Stores cut modification times to seconds
    private static final Duration CLOCK_SLACK = Duration.ofSeconds(2);
    private static final JsonCodec<Stored> CODEC = JsonCodec.jsonCodec(Stored.class);

    public record Stored(long modelVersion, Instant alreadyAnalyzedModifiedTimeMax, Map<String, StoredColumn> columnStatistics, Optional<Set<String>> analyzedColumns, Optional<String> siltTable) {}

    public record StoredColumn(OptionalLong totalSizeInBytes, String ndvSummary, OptionalLong siltRows) {}

    /**
     * Lists once, and reads only a file other than the known one.
     */
    static Optional<StatisticsFile> load(TableStore store, Optional<StatisticsFile> known)
    {
        return find(store).map(entry -> known.filter(file -> file.entry.equals(entry)).orElseGet(() -> new StatisticsFile(entry, read(store, entry))));
    }

    /**
     * Empty if another writer has come after this one.
     */
    static Optional<StatisticsFile> write(TableStore store, TableDefinition table, ExtendedStatistics statistics)
    {
        List<Column> columns = table.schema().columns().stream().filter(column -> statistics.find(column).isPresent()).toList();
        byte[] bytes = CODEC.toJsonBytes(new Stored(
                MODEL_VERSION,
                statistics.analyzedUntil(),
                columns.stream().collect(toImmutableMap(column -> column.root().physicalName(), column -> toStored(statistics.find(column).orElseThrow()))),
                Optional.<Set<String>>of(columns.stream().map(column -> column.name().toLowerCase(ENGLISH)).collect(toImmutableSet())).filter(_ -> statistics.restricted()),
                statistics.identity()));
        Location location = LogFile.location(store.root(), NAME);
        try {
            store.fileSystem().newOutputFile(location).createOrOverwrite(bytes);
        }
        catch (IOException | UncheckedIOException e) {
            throw store.storageError("write " + location, e);
        }
        return find(store).filter(entry -> entry.length() == bytes.length).map(entry -> new StatisticsFile(entry, Optional.of(statistics)));
    }

    static void delete(TableStore store)
    {
        // The old one first, since it would take the other's place
        for (FileEntry entry : list(store)) {
            try {
                store.fileSystem().deleteFile(entry.location());
            }
            catch (IOException | UncheckedIOException e) {
                throw store.storageError("delete " + entry.location(), e);
            }
        }
    }

    /**
     * Empty if it describes a table that this one has replaced.
     */
    Optional<ExtendedStatistics> contentFor(TableDefinition table)
    {
        return content.filter(statistics -> statistics.identity().isPresent()
                ? statistics.isOf(table)
                : entry.lastModified().plus(CLOCK_SLACK).isAfter(ExtendedStatistics.createdTime(table)));
    }

    private static Optional<FileEntry> find(TableStore store)
    {
        return list(store).reversed().stream().findFirst();
    }

    private static List<FileEntry> list(TableStore store)
    {
        Location folder = store.root().child(LogFile.FOLDER);
        try {
            List<FileEntry> found = new ArrayList<>();
            // Both names sort after all commits, sidecars and staged commits
            for (FileIterator entries = store.fileSystem().listFilesStartingFrom(folder, "_starburst_meta"); entries.hasNext(); ) {
                FileEntry entry = entries.next();
                if (entry.location().path().endsWith(LogFile.FOLDER + "/" + OLD_NAME)) {
                    found.addFirst(entry);
                }
                else if (entry.location().path().endsWith(LogFile.FOLDER + "/" + NAME)) {
                    found.add(entry);
                }
            }
            return found;
        }
        catch (IOException | UncheckedIOException e) {
            throw store.storageError("list " + folder, e);
        }
    }

    private static Optional<ExtendedStatistics> read(TableStore store, FileEntry entry)
    {
        if (entry.length() > MAX_SIZE.toBytes()) {
            log.warn("Ignoring %s, which is larger than the limit of %s", entry.location(), MAX_SIZE);
            return Optional.empty();
        }
        byte[] bytes;
        try (InputStream input = store.fileSystem().newInputFile(entry.location(), entry.length(), entry.lastModified()).newStream()) {
            bytes = input.readAllBytes();
        }
        catch (IOException | UncheckedIOException e) {
            throw store.storageError("read " + entry.location(), e);
        }
        try {
            Stored stored = CODEC.fromJson(bytes);
            checkArgument(stored.modelVersion() == MODEL_VERSION, "it has model version %s", stored.modelVersion());
            return Optional.of(new ExtendedStatistics(
                    stored.siltTable(),
                    requireNonNull(stored.alreadyAnalyzedModifiedTimeMax(), "it has no time"),
                    Maps.transformValues(stored.columnStatistics(), StatisticsFile::fromStored),
                    stored.analyzedColumns().isPresent()));
        }
        catch (RuntimeException e) {
            log.warn("Ignoring %s, which the next ANALYZE replaces: %s", entry.location(), e.getMessage());
            return Optional.empty();
        }
    }

    private static StoredColumn toStored(Sketch sketch)
    {
        return new StoredColumn(sketch.bytes(), Base64.getEncoder().encodeToString(sketch.summary().getBytes()), sketch.rows());
    }

    private static Sketch fromStored(StoredColumn column)
    {
        checkArgument(column.totalSizeInBytes().orElse(0) >= 0 && column.siltRows().orElse(0) >= 0, "it has a negative size");
        return Sketch.of(Optional.of(wrappedBuffer(Base64.getDecoder().decode(column.ndvSummary()))), column.totalSizeInBytes(), column.siltRows());
    }
}
