package dev.silt.metadata.evolution;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.feature.RowTracking;
import dev.silt.metadata.feature.TableConfiguration;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.feature.TableFeature;
import dev.silt.metadata.parquet.ParquetFile;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableStore;
import io.trino.filesystem.Location;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.StandardErrorCode;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_BAD_DATA;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.UUID.randomUUID;

/**
 * What a table needs before row tracking may be enabled.
 */
public final class RowTrackingSetup
{
    static final Map<String, String> COLUMN_PREFIXES = ImmutableMap.of(
            RowTracking.ROW_ID_COLUMN, "_row-id-col-",
            RowTracking.COMMIT_VERSION_COLUMN, "_row-commit-version-col-");

    private RowTrackingSetup() {}

    static void nameColumns(TableDraft draft)
    {
        if (draft.configuration().isEnabled(TableConfiguration.ROW_TRACKING) && draft.configuration().isEnabled(RowTracking.SUSPENDED)) {
            throw draft.store().error(StandardErrorCode.INVALID_TABLE_PROPERTY, "%s and %s cannot both be true".formatted(TableConfiguration.ROW_TRACKING, RowTracking.SUSPENDED));
        }
        newColumnNames().forEach((key, newName) -> {
            String name = draft.configuration().get(key).orElse(newName);
            if (draft.root().indexOf(name) >= 0) {
                throw draft.store().error(NOT_SUPPORTED, "row tracking reserves the column name " + name);
            }
            draft.put(key, Optional.of(name));
        });
    }

    /**
     * The properties that name the columns for row ids and commit versions, with names that no file has.
     */
    public static Map<String, String> newColumnNames()
    {
        return ImmutableMap.copyOf(Maps.transformValues(COLUMN_PREFIXES, prefix -> prefix + randomUUID()));
    }

    /**
     * Old files as a commit must add them, which needs the row count of each that it gives ids.
     */
    public static List<AddFile> withRowCounts(TableStore store, TableDefinition definition, List<AddFile> files)
    {
        if (!TableFeature.ROW_TRACKING.isSupportedBy(definition.protocol())) {
            return files;
        }
        Function<AddFile, AddFile> counted = add -> lacksIds(add) ? new AddFile(add.file(), add.dataChange(), countedStatistics(store, add), add.tags(), add.clusteringProvider()) : add;
        return ReadAhead.map(files.iterator(), ReadAhead.REQUESTS, counted, add -> !lacksIds(add)).toList();
    }

    /**
     * Adds the files that have no row ids again, so that the commit gives them some.
     */
    static List<AddFile> backfill(TableStore store, CloseableIterator<AddFile> files)
    {
        return files.filter(RowTrackingSetup::lacksIds)
                .pipe(missing -> ReadAhead.map(missing, ReadAhead.REQUESTS, add -> new AddFile(add.file(), false, countedStatistics(store, add), add.tags(), add.clusteringProvider())))
                .toList();
    }

    private static boolean lacksIds(AddFile add)
    {
        return add.file().baseRowId().isEmpty() || add.file().defaultRowCommitVersion().isEmpty();
    }

    // Ids are handed out by the physical row count, which some writers understate for a file with a deletion vector
    private static Optional<String> countedStatistics(TableStore store, AddFile add)
    {
        if (add.file().deletionVector().isPresent()) {
            return add.withDeletionVector(add.file().deletionVector().get(), rowCount(store, add.file())).stats();
        }
        return add.recordCount().isPresent() ? add.stats() : Optional.of(ActionJson.MAPPER.createObjectNode().put("numRecords", rowCount(store, add.file())).toString());
    }

    private static long rowCount(TableStore store, DataFile file)
    {
        Location location = store.resolve(file.path());
        try {
            return ParquetFile.open(store.fileSystem().newInputFile(location, file.size()), ParquetReaderOptions.defaultOptions()).rowCount();
        }
        catch (IOException | RuntimeException e) {
            throw store.readError(DELTA_LAKE_BAD_DATA, location, e);
        }
    }
}
