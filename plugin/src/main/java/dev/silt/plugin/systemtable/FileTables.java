package dev.silt.plugin.systemtable;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.action.DeletionVectorDescriptor;
import dev.silt.metadata.deletion.DeletionVectors;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.index.ChunkView;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.PartitionValues;
import dev.silt.metadata.skipping.ChunkStatistics;
import dev.silt.metadata.skipping.RowCounts;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.TableStore;
import dev.silt.metadata.summary.PartitionSummary;
import dev.silt.metadata.summary.StatedStatistics;
import io.trino.filesystem.Location;
import io.trino.spi.block.SqlMap;
import io.trino.spi.block.SqlRow;
import io.trino.spi.type.RowType;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_TABLE;
import static dev.silt.plugin.systemtable.LogColumn.TEXT_MAP;
import static dev.silt.plugin.systemtable.LogColumn.ofRows;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

/**
 * The tables that show the live files.
 */
record FileTables(TableStore store, Snapshot snapshot)
{
    private static final RowType VECTOR = RowType.rowType(
            RowType.field("storage_type", VARCHAR),
            RowType.field("path", VARCHAR),
            RowType.field("offset", INTEGER),
            RowType.field("size_in_bytes", INTEGER),
            RowType.field("cardinality", BIGINT));

    /**
     * Most queries need neither the rest of a file's entry nor all of its statistics.
     */
    private record LiveFile(DataFile file, LongSupplier physicalRows, Supplier<AddFile> entry, Supplier<StatedStatistics> statistics)
    {
        AddFile add()
        {
            return entry.get();
        }

        Optional<Long> recordCount()
        {
            long rows = physicalRows.getAsLong();
            return rows == RowCounts.UNKNOWN ? statistics.get().recordCount() : Optional.of(rows);
        }
    }

    LogTable<?> files()
    {
        SummaryRows summaries = new SummaryRows(snapshot.schema());
        List<Column> partitionColumns = snapshot.schema().partitionColumns();
        List<LogColumn<LiveFile>> columns = new ArrayList<>();
        columns.add(ofRows("path", VARCHAR, live -> Column.PATH.valueIn(store, live.file())));
        columns.add(ofRows("size", BIGINT, live -> live.file().size()));
        columns.add(ofRows("modification_time", TIMESTAMP_TZ_MILLIS, live -> Column.FILE_MODIFIED_TIME.valueIn(store, live.file())));
        columns.add(ofRows("record_count", BIGINT, LiveFile::recordCount));
        columns.add(ofRows("deleted_count", BIGINT, live -> live.file().deletedCount()));
        summaries.<LiveFile>partition(live -> PartitionSummary.valuesOf(store, partitionColumns, live.file())).ifPresent(columns::add);
        columns.add(ofRows("partition_values", TEXT_MAP, live -> partitionTexts(partitionColumns, live.file())));
        summaries.<LiveFile>data(live -> live.statistics().get().summarize(summaries.leaves())).ifPresent(columns::add);
        columns.add(ofRows("tight_bounds", BOOLEAN, live -> live.statistics().get().tightBounds()));
        columns.add(ofRows("tags", TEXT_MAP, live -> LogColumn.textMap(live.add().tags())));
        columns.add(ofRows("deletion_vector", VECTOR, live -> live.file().deletionVector().map(this::toRow)));
        columns.add(ofRows("base_row_id", BIGINT, live -> live.file().baseRowId()));
        columns.add(ofRows("default_row_commit_version", BIGINT, live -> live.file().defaultRowCommitVersion()));
        columns.add(ofRows("clustering_provider", VARCHAR, live -> live.add().clusteringProvider()));
        return new LogTable<>(columns, _ -> snapshot.mapFiles(store, this::liveFiles, _ -> false).flatMap(files -> files), true);
    }

    private List<LiveFile> liveFiles(FileGroup group)
    {
        ChunkView view = new ChunkView(group.chunk());
        Supplier<RowCounts> counts = Suppliers.memoize(() -> ChunkStatistics.of(store, group.chunk(), ImmutableList.of()).counts());
        return Arrays.stream(group.positions()).mapToObj(position -> {
            Supplier<AddFile> entry = Suppliers.memoize(() -> view.addFile(position));
            return new LiveFile(view.dataFile(position), () -> counts.get().physicalRows(position), entry, Suppliers.memoize(() -> new StatedStatistics(store, entry.get())));
        }).toList();
    }

    LogTable<?> partitions()
    {
        SummaryRows summaries = new SummaryRows(snapshot.schema());
        List<LogColumn<PartitionSummary>> columns = new ArrayList<>();
        summaries.partition(PartitionSummary::values).ifPresent(columns::add);
        columns.add(ofRows("file_count", BIGINT, PartitionSummary::fileCount));
        columns.add(ofRows("total_size", BIGINT, PartitionSummary::totalSize));
        summaries.data(PartitionSummary::columns).ifPresent(columns::add);
        return new LogTable<>(columns, request ->
                CloseableIterator.of(PartitionSummary.all(store, snapshot, request.columns().contains(SummaryRows.DATA) ? summaries.leaves() : ImmutableList.of())), true);
    }

    private static SqlMap partitionTexts(List<Column> partitionColumns, DataFile file)
    {
        Map<String, String> texts = new LinkedHashMap<>();
        partitionColumns.forEach(column -> texts.put(column.name().toLowerCase(ENGLISH), PartitionValues.find(file.partitionValues(), column.root())));
        return LogColumn.textMap(texts);
    }

    private SqlRow toRow(DeletionVectorDescriptor vector)
    {
        try {
            Optional<String> path = DeletionVectors.location(store, vector).map(Location::toString);
            return LogColumn.row(VECTOR, ImmutableList.of(vector.storageType(), path, vector.offset(), vector.sizeInBytes(), vector.cardinality()));
        }
        catch (MalformedException e) {
            throw store.error(DELTA_LAKE_INVALID_TABLE, "the log entry of a file is corrupt: " + e.getMessage(), e);
        }
    }
}
