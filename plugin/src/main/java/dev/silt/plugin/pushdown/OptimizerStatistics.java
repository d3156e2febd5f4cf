package dev.silt.plugin.pushdown;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.skipping.ChunkStatistics;
import dev.silt.metadata.skipping.ColumnSummary;
import dev.silt.metadata.skipping.FileFilter;
import dev.silt.metadata.skipping.FileTotals;
import dev.silt.metadata.storage.CloseableIterator;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableStore;
import dev.silt.plugin.table.OpenTable;
import dev.silt.split.Scan;
import io.trino.spi.statistics.ColumnStatistics;
import io.trino.spi.statistics.Estimate;
import io.trino.spi.statistics.TableStatistics;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;

import static java.util.Collections.nCopies;
import static java.util.function.Function.identity;

/**
 * The optimizer's estimates for a scan: its rows, and each column's range and share of nulls.
 */
public final class OptimizerStatistics
{
    // Beyond this, a chunk's summary stands for whichever of its files match, since each file's bounds would take too much memory
    private static final int MAX_CHUNKS_SUMMARIZED_EXACTLY = 8;

    private OptimizerStatistics() {}

    private record Match(FileGroup live, FileGroup matching) {}

    public static TableStatistics of(OpenTable table, Scan scan)
    {
        TableStore store = table.store();
        // A file list that is not in memory would have to be read once more
        if (scan.aggregation().isPresent() || !table.snapshot().fitsInMemory(store)) {
            return TableStatistics.empty();
        }
        FileFilter filter = new FileFilter(scan.predicate());
        List<Match> matches = table.snapshot().mapFiles(store, group -> new Match(group, filter.mayMatch(store, group)), group -> filter.isCheapFor(group.chunk()))
                .filter(match -> !match.matching().isEmpty())
                .toList();
        FileTotals totals = FileTotals.of(store, CloseableIterator.of(Lists.transform(matches, Match::matching)));
        long countedBytes = totals.bytes() - totals.uncountedBytes();
        if (totals.uncountedBytes() > 0 && countedBytes == 0) {
            return TableStatistics.empty();
        }
        double rows = totals.uncountedBytes() == 0 ? totals.rows() : (double) totals.rows() * totals.bytes() / countedBytes;

        List<Column> columns = scan.columns().<Collection<Column>>map(identity()).orElseGet(table.snapshot().schema()::columns).stream()
                .filter(column -> (column.role() == Column.Role.DATA || column.role() == Column.Role.PARTITION) && column.field().children().isEmpty())
                .toList();
        boolean exactly = matches.size() <= MAX_CHUNKS_SUMMARIZED_EXACTLY;
        List<ColumnSummary> summaries = new ArrayList<>(nCopies(columns.size(), ColumnSummary.EMPTY));
        ReadAhead.map(
                        Lists.transform(matches, exactly ? Match::matching : Match::live).iterator(),
                        ReadAhead.PROCESSORS,
                        group -> ColumnSummary.of(store, group, columns, exactly),
                        group -> ColumnSummary.isKnown(group, columns) || ChunkStatistics.isParsed(group.chunk(), columns))
                .drain(chunk -> IntStream.range(0, chunk.size()).forEach(i -> summaries.set(i, summaries.get(i).plus(chunk.get(i)))));

        TableStatistics.Builder statistics = TableStatistics.builder().setRowCount(Estimate.of(rows));
        Streams.forEachPair(columns.stream(), summaries.stream(), (column, summary) -> statistics.setColumnStatistics(column, ColumnStatistics.builder()
                .setRange(summary.range())
                .setNullsFraction(summary.rows() == 0 ? Estimate.unknown() : Estimate.of((double) summary.nulls() / summary.rows()))
                .build()));
        return statistics.build();
    }
}
