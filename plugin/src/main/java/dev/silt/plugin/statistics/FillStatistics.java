package dev.silt.plugin.statistics;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.inject.Inject;
import dev.silt.merge.file.StoredFileStatistics;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.commit.Operation;
import dev.silt.metadata.commit.Transaction;
import dev.silt.metadata.commit.Transactions;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.skipping.FileFilter;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.snapshot.SnapshotCache;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.TableStore;
import dev.silt.metadata.summary.MissingStatistics;
import dev.silt.plugin.config.SessionProperties;
import dev.silt.plugin.execute.DistributedProcedure;
import dev.silt.plugin.table.OpenTable;
import dev.silt.plugin.table.Operations;
import dev.silt.plugin.table.TableAccess;
import dev.silt.split.FilePages;
import dev.silt.split.FileRange;
import dev.silt.split.FileReader;
import dev.silt.split.FileSplit;
import dev.silt.split.Scan;
import dev.silt.split.SplitPacker;
import dev.silt.split.SplitPageSource;
import io.airlift.json.JsonCodec;
import io.airlift.slice.Slice;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.SplitWeight;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.session.PropertyMetadata;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.airlift.slice.Slices.wrappedBuffer;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * Computes missing file statistics on the workers, and commits them. For ANALYZE, its pages also hold the rows to count.
 */
public record FillStatistics(SessionProperties properties, SnapshotCache snapshots, Transactions transactions)
        implements DistributedProcedure<FillStatistics.Arguments>
{
    // Bounds the coordinator's memory, which holds a value for each file and column
    private static final int MAX_CELLS = 2_000_000;
    private static final int MAX_FILES = 100_000;
    private static final int MAX_COMMIT_ATTEMPTS = 5;

    /**
     * What to compute.
     *
     * @param maxFiles how many may get statistics
     */
    public record Arguments(StoredFileStatistics statistics, int maxFiles, Optional<Analysis.Counting> counting) {}

    /**
     * Files to read.
     *
     * @param described the paths of the files whose statistics this split computes
     */
    public record Split(FileSplit files, Set<String> described)
            implements ConnectorSplit
    {
        @Override
        public SplitWeight getSplitWeight()
        {
            return files.getSplitWeight();
        }

        @Override
        public long getRetainedSizeInBytes()
        {
            return files.getRetainedSizeInBytes();
        }
    }

    public record Report(String path, String statistics)
    {
        private static final JsonCodec<Report> CODEC = JsonCodec.jsonCodec(Report.class);
    }

    @Inject
    public FillStatistics {}

    /**
     * A table that cannot be written is still counted.
     */
    static Arguments forAnalysis(OpenTable table, Analysis.Counting counting)
    {
        TableStore store = table.store();
        MissingStatistics missing = missing(table);
        boolean fills = table.snapshot().schema().column(Column.PATH.name()).isEmpty() && isWritable(table);
        if (fills) {
            try (CloseableIterator<FileGroup> groups = table.snapshot().mapFiles(store, group -> missing.find(store, group), _ -> false).filter(group -> !group.isEmpty())) {
                fills = groups.hasNext();
            }
        }
        return arguments(table, fills, Optional.of(counting));
    }

    @Override
    public String name()
    {
        return "fill_statistics";
    }

    @Override
    public List<PropertyMetadata<?>> parameters()
    {
        return ImmutableList.of();
    }

    @Override
    public Class<Arguments> argumentType()
    {
        return Arguments.class;
    }

    @Override
    public Arguments prepare(ConnectorSession session, TableAccess access, OpenTable table, Map<String, Object> values)
    {
        access.checkCanInsert();
        table.store().checkMaintenanceAllowed(name());
        table.definition().checkWritable(table.store());
        return arguments(table, true, Optional.empty());
    }

    @Override
    public List<Column> shuffledColumns(Arguments arguments)
    {
        return arguments.counting().map(Analysis.Counting::columns).orElse(ImmutableList.of());
    }

    @Override
    public CloseableIterator<Split> splits(ConnectorSession session, OpenTable table, Scan scan, Arguments arguments)
    {
        TableStore store = table.store();
        MissingStatistics missing = missing(table);
        FileFilter filter = new FileFilter(scan.predicate());
        long afterMillis = arguments.counting().map(Analysis.Counting::afterMillis).orElse(Long.MAX_VALUE);
        Set<String> described = new HashSet<>();
        return table.snapshot().mapFiles(store, group -> {
                    FileGroup matching = filter.mayMatch(store, group);
                    return Map.entry(matching, arguments.maxFiles() > 0 ? missing.find(store, matching) : matching.none());
                }, _ -> false)
                .flatMap(groups -> {
                    groups.getValue().dataFiles().stream().limit(arguments.maxFiles() - described.size()).forEach(file -> described.add(file.path()));
                    return groups.getKey().dataFiles().stream().filter(file -> file.modificationTime() > afterMillis || described.contains(file.path())).map(FileRange::whole).toList();
                })
                .pipe(ranges -> new SplitPacker(ranges, properties.maxSplitSize(session)))
                .map(split -> new Split(split, split.ranges().stream()
                        .filter(range -> range.start() == 0)
                        .map(range -> range.file().path())
                        .filter(described::contains)
                        .collect(toImmutableSet())));
    }

    @Override
    public ConnectorPageSource work(ConnectorSession session, TableStore store, ConnectorSplit connectorSplit, Arguments arguments, MemoryContext memory)
    {
        Split split = (Split) connectorSplit;
        ParquetReaderOptions options = properties.readerOptions(session);
        List<Column> columns = shuffledColumns(arguments);
        FileReader reader = new FileReader(store, arguments.statistics().mapping(), columns, options);
        return new SplitPageSource(split.files().ranges(), (range, fileMemory) -> {
            DataFile file = range.file();
            Optional<Slice> report = Optional.of(file.path())
                    .filter(split.described()::contains)
                    .map(path -> wrappedBuffer(Report.CODEC.toJsonBytes(new Report(path, arguments.statistics().compute(store, file, options, fileMemory)))));
            FilePages rows = arguments.counting().isPresent() ? reader.open(range, TupleDomain.all(), fileMemory) : () -> null;
            return new ReportingPages(rows, Lists.transform(columns, Column::type), report);
        }, memory);
    }

    @Override
    public Map<String, Long> finish(ConnectorSession session, OpenTable table, Arguments arguments, Collection<Slice> reports)
    {
        Map<String, String> statistics = reports.stream().map(report -> Report.CODEC.fromJson(report.getInput())).collect(toImmutableMap(Report::path, Report::statistics, (first, _) -> first));
        return ImmutableMap.of("files_with_new_statistics", statistics.isEmpty() ? 0 : commit(session, table, statistics));
    }

    /**
     * The statistics hold whatever rows were deleted meanwhile, so the commit is built on the latest version.
     */
    private long commit(ConnectorSession session, OpenTable table, Map<String, String> statistics)
    {
        TableStore store = table.store();
        for (int attempt = 1; ; attempt++) {
            Snapshot latest = snapshots.latest(store);
            if (!latest.follows(store, table.snapshot()) || !latest.schema().equals(table.snapshot().schema())) {
                throw store.error(TRANSACTION_CONFLICT, "its schema changed while this statement ran; nothing was written, so run the statement again");
            }
            List<Action> files = ImmutableList.copyOf(MissingStatistics.restate(store, latest, statistics));
            try {
                if (!files.isEmpty()) {
                    Operation operation = Operations.of(session, "COMPUTE STATS").withMetrics(ImmutableMap.of("numFiles", (long) files.size()));
                    transactions.commit(store, new Transaction(Optional.of(latest), operation, ImmutableList.of(), files));
                }
                return files.size();
            }
            catch (TrinoException e) {
                if (attempt == MAX_COMMIT_ATTEMPTS || !e.getErrorCode().equals(TRANSACTION_CONFLICT.toErrorCode())) {
                    throw e;
                }
            }
        }
    }

    private static Arguments arguments(OpenTable table, boolean fills, Optional<Analysis.Counting> counting)
    {
        MissingStatistics missing = missing(table);
        List<Column> roots = missing.leaves().stream().map(leaf -> new Column(leaf.root(), Column.Role.DATA)).distinct().toList();
        int cells = missing.leaves().size() + counting.map(counted -> counted.columns().size()).orElse(0);
        int maxFiles = fills ? Math.clamp(MAX_CELLS / (cells + 1), 1, MAX_FILES) : 0;
        return new Arguments(new StoredFileStatistics(table.snapshot().schema().mapping(), roots, missing.indexed()), maxFiles, counting);
    }

    private static MissingStatistics missing(OpenTable table)
    {
        return table.store().checked(() -> MissingStatistics.of(table.store(), table.snapshot()));
    }

    private static boolean isWritable(OpenTable table)
    {
        try {
            table.definition().checkWritable(table.store());
            return true;
        }
        catch (TrinoException _) {
            return false;
        }
    }
}
