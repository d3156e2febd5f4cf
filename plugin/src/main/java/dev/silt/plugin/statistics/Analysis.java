package dev.silt.plugin.statistics;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.inject.Inject;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.skipping.FileFilter;
import dev.silt.metadata.skipping.FileTotals;
import dev.silt.metadata.snapshot.SnapshotCache;
import dev.silt.metadata.storage.TableStore;
import dev.silt.plugin.table.OpenTable;
import dev.silt.plugin.table.ProcedureCall;
import dev.silt.plugin.table.SiltTableHandle;
import io.airlift.json.JsonCodec;
import io.trino.spi.connector.ConnectorAnalyzeMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.statistics.ComputedStatistics;

import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

/**
 * The coordinator's part of ANALYZE. The engine counts the rows of a {@link FillStatistics} scan, grouped by its reports.
 */
public record Analysis(StatisticsStore statistics, FillStatistics fill, SnapshotCache snapshots)
{
    private static final JsonCodec<FillStatistics.Arguments> CODEC = JsonCodec.jsonCodec(FillStatistics.Arguments.class);

    /**
     * What ANALYZE counts.
     *
     * @param restricted whether the statement named the columns
     * @param afterMillis the files up to this modification time are left out
     * @param untilMillis the modification time of the newest file
     * @param adds whether the stored sketches hold files that are left out
     */
    public record Counting(List<Column> columns, boolean restricted, long afterMillis, long untilMillis, boolean adds) {}

    @Inject
    public Analysis {}

    public ConnectorAnalyzeMetadata plan(ConnectorSession session, SiltTableHandle handle, OpenTable table, Map<String, Object> values)
    {
        table.store().checkMaintenanceAllowed("ANALYZE");
        if (!StatisticsProperties.isExtendedEnabled(session)) {
            throw table.store().error(NOT_SUPPORTED, "ANALYZE needs extended statistics, which delta.extended-statistics.enabled or the session property %s has turned off"
                    .formatted(StatisticsProperties.EXTENDED_ENABLED));
        }
        Counting counting = counting(table, AnalyzeOptions.of(table.store(), table.snapshot().schema(), values));
        FillStatistics.Arguments arguments = FillStatistics.forAnalysis(table, counting);
        return new ConnectorAnalyzeMetadata(
                handle.withProcedure(new ProcedureCall(fill.name().toUpperCase(ENGLISH), CODEC.toJson(arguments))),
                Aggregations.request(
                        counting.columns().stream().collect(toImmutableMap(column -> column.name().toLowerCase(ENGLISH), Column::type)),
                        arguments.maxFiles() > 0 ? ImmutableList.of(Column.PATH.name()) : ImmutableList.of()));
    }

    public void finish(ConnectorSession session, SiltTableHandle handle, OpenTable table, Collection<ComputedStatistics> groups)
    {
        FillStatistics.Arguments arguments = CODEC.fromJson(handle.procedure().orElseThrow().arguments());
        fill.finish(session, table, arguments, groups.stream()
                .flatMap(group -> group.getGroupingValues().stream())
                .filter(report -> !report.isNull(0))
                .map(report -> VARCHAR.getSlice(report, 0))
                .toList());

        TableStore store = table.store();
        Counting counting = arguments.counting().orElseThrow();
        Optional<ExtendedStatistics> earlier = counting.adds() ? statistics.load(store, table.definition()) : Optional.empty();
        if (counting.adds() && earlier.isEmpty()) {
            throw store.error(TRANSACTION_CONFLICT, "its statistics were dropped while this statement ran, so run it again");
        }
        Map<String, Sketch> counted = Aggregations.sketches(counting.columns(), groups);
        // Writes count their rows too, and deletes count nothing, so only the log knows how many the sketches stand for
        FileTotals totals = FileTotals.of(store, snapshots.latest(store).files(store, FileFilter.ALL));
        ImmutableMap.Builder<String, Sketch> sketches = ImmutableMap.builder();
        for (Column column : counting.columns()) {
            String name = column.root().physicalName();
            List<Sketch> parts = Stream.concat(earlier.flatMap(stored -> stored.find(column)).stream(), Stream.ofNullable(counted.get(name))).toList();
            // Nothing is known of rows that were all left out
            if (earlier.isPresent() || Aggregations.rowCount(groups) > 0 || totals.files() == 0) {
                Sketch sum = Sketch.sum(parts);
                sketches.put(name, totals.uncountedBytes() == 0 ? sum.scaledTo(totals.rows()) : sum);
            }
        }
        statistics.replace(store, table.definition(), ExtendedStatistics.of(table.definition(), Instant.ofEpochMilli(counting.untilMillis()), sketches.buildOrThrow(), counting.restricted()));
    }

    private Counting counting(OpenTable table, AnalyzeOptions options)
    {
        LongSummaryStatistics times = new LongSummaryStatistics();
        table.snapshot().mapFiles(table.store(), group -> group.dataFiles().stream().mapToLong(DataFile::modificationTime).summaryStatistics(), _ -> false).drain(times::combine);
        // Sketches are worth keeping if they have every column, and some file that is still there
        Optional<Long> analyzed = (options.mode() == AnalyzeOptions.Mode.INCREMENTAL ? statistics.load(table.store(), table.definition()) : Optional.<ExtendedStatistics>empty())
                .filter(stored -> options.columns().stream().allMatch(column -> stored.find(column).isPresent()))
                .map(stored -> stored.analyzedUntil().toEpochMilli())
                .filter(until -> until > 0 && until >= times.getMin());
        long after = Math.max(analyzed.orElse(Long.MIN_VALUE), options.filesModifiedAfter().map(Instant::toEpochMilli).orElse(Long.MIN_VALUE));
        // A file from a clock that runs ahead must not hide later ones
        long until = Math.min(Math.max(times.getMax(), analyzed.orElse(0L)), System.currentTimeMillis());
        return new Counting(options.columns(), options.restricted(), after, until, analyzed.isPresent());
    }
}
