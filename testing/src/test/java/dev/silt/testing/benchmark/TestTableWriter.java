package dev.silt.testing.benchmark;

import dev.silt.testing.benchmark.TableContent.Trait;
import io.delta.kernel.Scan;
import io.delta.kernel.Table;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.expressions.AlwaysTrue;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.expressions.Predicate;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.data.ScanStateRow;
import io.delta.kernel.utils.CloseableIterator;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

import static io.delta.kernel.internal.util.Utils.singletonCloseableIterator;
import static org.assertj.core.api.Assertions.assertThat;

/** Delta Kernel must find in a generated table what its recipe says. */
final class TestTableWriter
{
    private static final RowShape SHAPE = new RowShape(8, RowShape.KeyType.BIGINT, 1);

    private final Engine engine = DefaultEngine.create(new Configuration());

    @TempDir
    Path folder;

    @Test
    void testPlain()
            throws IOException
    {
        TableWriter.write(new KeyedTable(SHAPE, 3, 200), folder);

        assertThat(keys(Optional.empty())).containsExactlyInAnyOrderElementsOf(LongStream.range(0, 600).boxed().toList());
    }

    @Test
    void testDeletionVectorsRemoveOneRowInAHundred()
            throws IOException
    {
        TableWriter.write(new KeyedTable(SHAPE, 3, 200, Trait.DELETED_ROWS), folder);

        assertThat(keys(Optional.empty())).hasSize(594).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @EnumSource(names = {"PARTITIONED", "COLUMN_MAPPING", "CHANGE_FEED", "ROW_TRACKING", "CLUSTERED"})
    void testFeatures(Trait trait)
            throws IOException
    {
        TableWriter.write(new KeyedTable(SHAPE, 3, 20, trait).withAppendedFiles(1), folder);

        assertThat(keys(Optional.empty())).containsExactlyInAnyOrderElementsOf(LongStream.range(0, 60).boxed().toList());
    }

    @Test
    void testRemovedFiles()
            throws IOException
    {
        TableWriter.write(new KeyedTable(SHAPE, 4, 1, Trait.REMOVED_FILES), folder);

        assertThat(keys(Optional.empty())).containsExactlyInAnyOrder(1L, 3L);
    }

    @ParameterizedTest
    @EnumSource(names = {"CHECKPOINT", "V2_CHECKPOINT"})
    void testStatisticsInCheckpointLeadToStoredFile(Trait kind)
            throws IOException
    {
        KeyedTable table = new KeyedTable(SHAPE, 1000, 10, Trait.CHECKPOINT, kind).withAppendedFiles(3);
        TableWriter.write(table, folder);

        assertThat(IntStream.range(0, 640).mapToObj(table::probeKey)).doesNotHaveDuplicates().allMatch(key -> table.isStored((int) (key / 10)));
        long key = table.probeKey(70);
        assertThat(keys(Optional.of(new Predicate("=", new io.delta.kernel.expressions.Column("id"), Literal.ofLong(key))))).hasSize(10).contains(key);
    }

    @Test
    void testMergeSources()
    {
        KeyedTable table = new KeyedTable(SHAPE, 4, 100);

        assertThat(MergeSource.recent(table, 4).rows(0).map(List::getFirst)).containsExactlyInAnyOrder(398L, 399L, 400L, 401L);
        assertThat(MergeSource.scattered(table, 4).rows(0).map(row -> (long) row.getFirst() / 100)).containsExactlyInAnyOrder(0L, 1L, 2L, 3L);
    }

    @Test
    void testTpch()
            throws IOException
    {
        TableWriter.write(new TpchContent("orders", 0.001), folder);

        assertThat(keys(Optional.empty())).hasSize(1500);
    }

    /** The first column of the live rows of every file that the filter does not skip. */
    private List<Long> keys(Optional<Predicate> filter)
            throws IOException
    {
        Scan scan = Table.forPath(engine, folder.toString()).getLatestSnapshot(engine).getScanBuilder().withFilter(filter.orElse(AlwaysTrue.ALWAYS_TRUE)).build();
        Row state = scan.getScanState(engine);
        List<Long> keys = new ArrayList<>();
        for (Row file : rows(scan.getScanFiles(engine))) {
            CloseableIterator<FileReadResult> data = engine.getParquetHandler().readParquetFiles(
                    singletonCloseableIterator(InternalScanFileUtils.getAddFileStatus(file)), ScanStateRow.getPhysicalDataReadSchema(state), Optional.empty());
            rows(Scan.transformPhysicalData(engine, state, file, data.map(FileReadResult::getData))).forEach(row -> keys.add(row.getLong(0)));
        }
        return keys;
    }

    private static List<Row> rows(CloseableIterator<FilteredColumnarBatch> batches)
    {
        return batches.toInMemoryList().stream().flatMap(batch -> batch.getRows().toInMemoryList().stream()).toList();
    }
}
