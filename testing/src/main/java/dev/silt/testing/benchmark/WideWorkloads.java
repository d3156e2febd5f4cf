package dev.silt.testing.benchmark;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Streams;
import dev.silt.testing.benchmark.RowShape.KeyType;
import dev.silt.testing.benchmark.TableContent.Trait;
import dev.silt.testing.benchmark.Workload.Access;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

import static dev.silt.testing.benchmark.Statements.AGGREGATE;
import static dev.silt.testing.benchmark.Statements.change;
import static dev.silt.testing.benchmark.Statements.firstLookup;
import static dev.silt.testing.benchmark.Statements.lookup;
import static dev.silt.testing.benchmark.Statements.merge;
import static dev.silt.testing.benchmark.Statements.query;

/** Other shapes and features of tables, each on a small input and on one ten times as large. */
final class WideWorkloads
{
    private static final Goal NO_SLOWER = new Goal.Faster(1);
    private static final int CLIENTS = 16;
    private static final int ROWS_PER_FILE = 25_000;

    private WideWorkloads() {}

    static List<Workload> all(Sizes sizes, KeyedTable large)
    {
        List<Workload> rows = new ArrayList<>();
        Streams.forEachPair(atScale(large, sizes.wideScale).stream(), atScale(large, 10 * sizes.wideScale).stream(), (small, big) -> {
            String name = "wide-" + small.name();
            rows.add(small.as(name, small.goal()));
            rows.add(big.as(name + "-10x", big.goal().equals(NO_SLOWER) ? new Goal.Scales(name) : big.goal()));
        });
        return rows;
    }

    private static List<Workload> atScale(KeyedTable large, int scale)
    {
        RowShape shape = large.shape();
        int files = 8 * scale;
        KeyedTable columns = new KeyedTable(new RowShape(200, shape.keyType(), shape.seed()), files, ROWS_PER_FILE / 10);
        KeyedTable uuids = new KeyedTable(new RowShape(shape.width(), KeyType.UUID, shape.seed()), files, ROWS_PER_FILE);
        KeyedTable partitions = new KeyedTable(shape, 1000 * scale, 10, Trait.PARTITIONED);
        KeyedTable commits = new KeyedTable(shape, 1000 * scale, 10, Trait.CHECKPOINT).withAppendedFiles(500 * scale);
        KeyedTable sidecars = new KeyedTable(shape, 30_000 * scale, 10, Trait.CHECKPOINT, Trait.V2_CHECKPOINT);
        KeyedTable feed = new KeyedTable(shape, files, ROWS_PER_FILE, Trait.CHANGE_FEED).withAppendedFiles(files / 2);
        KeyedTable plain = new KeyedTable(shape, files, ROWS_PER_FILE);
        List<String> lookups = IntStream.range(0, CLIENTS * scale).mapToObj(index -> Statements.select(plain, plain.probeKey(index))).toList();
        return ImmutableList.of(
                query("columns-scan", NO_SLOWER, columns, AGGREGATE),
                scatteredMerge("columns-merge", columns),
                query("partitions-lookup", NO_SLOWER, partitions, "SELECT * FROM target WHERE part = 7"),
                query("partitions-scan", NO_SLOWER, partitions, "SELECT part % 7, sum(amount) FROM target GROUP BY 1"),
                scatteredMerge("string-merge", new KeyedTable(new RowShape(shape.width(), KeyType.STRING, shape.seed()), files, ROWS_PER_FILE)),
                scatteredMerge("uuid-merge", uuids),
                lookup("uuid-lookup", NO_SLOWER, uuids),
                scatteredMerge("composite-merge", plain, "customer"),
                merge("source-merge", NO_SLOWER, large, MergeSource.scattered(large, 500_000 * scale)),
                scatteredMerge("mapping-merge", new KeyedTable(shape, files, ROWS_PER_FILE, Trait.COLUMN_MAPPING)),
                scatteredMerge("feed-merge", feed),
                query("feed-read", NO_SLOWER, feed, "SELECT _change_type, count(*), sum(amount), max(_commit_version) FROM TABLE(system.table_changes('bench', 'target', 0)) GROUP BY 1"),
                scatteredMerge("tracking-merge", new KeyedTable(shape, files, ROWS_PER_FILE, Trait.ROW_TRACKING)),
                firstLookup("commits-first", NO_SLOWER, commits),
                lookup("commits-again", NO_SLOWER, commits),
                Workload.of("time-travel", NO_SLOWER, ImmutableMap.of(Workload.TARGET, commits), Access.SHARED, run -> Statements.select(commits, 0)
                        .replace("target", "target FOR VERSION AS OF " + (Definition.CHECKPOINT_INTERVAL + commits.appendedFiles() - 1 - run.number() % commits.appendedFiles()))),
                query("history", NO_SLOWER, commits, "SELECT version, operation FROM \"target$history\" WHERE version > 100 ORDER BY version DESC LIMIT 10"),
                firstLookup("v2-first", NO_SLOWER, sidecars),
                query("files", NO_SLOWER, sidecars, "SELECT count(path), sum(size), sum(record_count) FROM \"target$files\""),
                Statements.optimize("clustering", NO_SLOWER, new KeyedTable(shape, files, ROWS_PER_FILE, Trait.CLUSTERED)),
                change("vacuum", NO_SLOWER, new KeyedTable(shape, 200 * scale, 10, Trait.REMOVED_FILES), "CALL system.vacuum('bench', 'target', '0s')"),
                Workload.concurrent("clients-read", NO_SLOWER, plain, Access.SHARED, CLIENTS, lookups),
                Statements.concurrentUpdates("clients-update", new KeyedTable(shape, 2, 1000), CLIENTS, CLIENTS * scale));
    }

    private static Workload scatteredMerge(String name, KeyedTable table, String... otherKeys)
    {
        return merge(name, NO_SLOWER, table, MergeSource.scattered(table, (int) (table.rowCount() / 50)), otherKeys);
    }
}
