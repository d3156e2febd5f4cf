package dev.silt.testing.benchmark;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import dev.silt.testing.benchmark.Goal.AllLand;
import dev.silt.testing.benchmark.Goal.Control;
import dev.silt.testing.benchmark.Goal.Faster;
import dev.silt.testing.benchmark.Goal.FewRequests;
import dev.silt.testing.benchmark.Goal.HeapBeside;
import dev.silt.testing.benchmark.Goal.RetainsAtMost;
import dev.silt.testing.benchmark.Goal.TakesAtMost;
import dev.silt.testing.benchmark.Workload.Run;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static dev.silt.testing.benchmark.TableContent.Layout.CHECKPOINT;
import static dev.silt.testing.benchmark.TableContent.Layout.CHECKPOINT_EVERY_COMMIT;
import static dev.silt.testing.benchmark.TableContent.Layout.DELETION_VECTORS;
import static dev.silt.testing.benchmark.TableContent.Layout.PLAIN;
import static dev.silt.testing.benchmark.Workload.Access.COPY_FOR_EACH_RUN;
import static dev.silt.testing.benchmark.Workload.Access.COPY_FOR_EACH_SIDE;
import static dev.silt.testing.benchmark.Workload.Access.SHARED;
import static dev.silt.testing.benchmark.Workload.TARGET;
import static java.util.stream.Collectors.joining;

/** Every row of the benchmark, with its goal. */
final class Workloads
{
    private static final String AGGREGATE = "SELECT status, count(id), sum(customer), sum(amount), max(note), max(updated) FROM target GROUP BY status";
    private static final String ONE_PERCENT = "customer % 100 = 7";
    private static final int CONCURRENT_UPDATES = 40;

    private Workloads() {}

    static List<Workload> all(Sizes sizes)
    {
        RowShape shape = new RowShape(sizes.columns, sizes.keyType, sizes.seed);
        KeyedTable many = new KeyedTable(shape, sizes.manyFiles, 10, CHECKPOINT);
        KeyedTable tenTimesMany = new KeyedTable(shape, 10 * sizes.manyFiles, 10, CHECKPOINT);
        KeyedTable alwaysCheckpointed = new KeyedTable(shape, sizes.manyFiles, 10, CHECKPOINT_EVERY_COMMIT);
        KeyedTable wide = new KeyedTable(new RowShape(Math.max(20, sizes.columns), sizes.keyType, sizes.seed), sizes.snapshotFiles, 10, CHECKPOINT);
        KeyedTable large = new KeyedTable(shape, sizes.files, sizes.rows / sizes.files, PLAIN);
        KeyedTable vectors = new KeyedTable(shape, sizes.files, sizes.rows / sizes.files, DELETION_VECTORS);
        KeyedTable smallFiles = new KeyedTable(shape, sizes.smallFiles, 1000, PLAIN);
        KeyedTable small = new KeyedTable(shape, 2, 1000, PLAIN);

        ImmutableList.Builder<Workload> all = ImmutableList.<Workload>builder().add(
                Workload.of("control-trivial", new Control(), ImmutableMap.of(), SHARED, _ -> "SELECT * FROM tpch.tiny.nation WHERE nationkey = 7"),
                Workload.of("control-scan", new Control(), ImmutableMap.of(), SHARED, _ -> "SELECT returnflag, sum(quantity) FROM tpch.tiny.lineitem GROUP BY 1"),

                Workload.of("lookup-first", new Faster(5), target(many), COPY_FOR_EACH_RUN, _ -> lookup(many, many.probeKey(0))),
                query("lookup-again", new Faster(15), many, lookup(many, many.probeKey(0))),
                merge("merge-recent", new Faster(2), large, MergeSource.recent(large, sizes.mergeKeys)),
                merge("merge-scattered", new Faster(2), large, MergeSource.scattered(large, sizes.mergeKeys)),

                query("many-count", new Faster(500), many, "SELECT count(*) FROM target"),
                Workload.of("many-update", new Faster(8), target(many), COPY_FOR_EACH_SIDE, run -> mark(many, run.number()))
                        .checkedBy(run -> lookup(many, many.probeKey(run.number()))),
                insert("many-insert", new Faster(40), many),

                change("large-delete", new Faster(2.5), large, "DELETE FROM target WHERE " + ONE_PERCENT),
                change("large-update", new Faster(1.5), large, "UPDATE target SET amount = amount + 1 WHERE " + ONE_PERCENT),
                query("large-min-max", new Faster(8), large, "SELECT min(id), max(id) FROM target"),
                query("large-count-vectors", new Faster(8), vectors, "SELECT count(*) FROM target"),
                query("large-top-ten", new Faster(10), large, "SELECT * FROM target ORDER BY id DESC LIMIT 10"),
                query("large-scan", new Faster(1.25), large, AGGREGATE),
                query("large-scan-vectors", new Faster(1.25), vectors, AGGREGATE),

                query("small-files-scan", new Faster(2), smallFiles, AGGREGATE),
                change("small-files-optimize", new Faster(2), smallFiles, "ALTER TABLE target EXECUTE optimize"),
                insert("small-insert", new Faster(1.5), small),
                concurrentUpdates("small-concurrent", small, 8),

                query("growth-lookup", new TakesAtMost(2, "lookup-again"), tenTimesMany, lookup(tenTimesMany, tenTimesMany.probeKey(0))),
                insert("growth-insert", new TakesAtMost(2, "many-insert"), tenTimesMany),
                // No file holds this key, so every request is to the log
                query("growth-log-requests", new FewRequests(2), many, lookup(many, -1)),
                query("memory-snapshot", new RetainsAtMost(300, wide.files()), wide, lookup(wide, wide.probeKey(0))),
                query("memory-uncached-lookup", new HeapBeside("control-trivial"), many, lookup(many, many.probeKey(0))).inCatalog(Side.SMALL_CACHE_CATALOG),
                insert("memory-uncached-checkpoint", new HeapBeside("control-trivial"), alwaysCheckpointed).inCatalog(Side.SMALL_CACHE_CATALOG),
                merge("memory-merge", new HeapBeside("merge-scattered"), large, MergeSource.scattered(large, 10 * sizes.mergeKeys)),

                createTableAs("tpch-create", sizes.tpchScale));
        for (int number = 1; number <= 22; number++) {
            String sql = TpchContent.query(number);
            all.add(Workload.of("tpch-q%02d".formatted(number), new Faster(1), TpchContent.all(sizes.tpchScale), SHARED, _ -> sql));
        }
        return all.build();
    }

    private static Workload query(String name, Goal goal, KeyedTable table, String sql)
    {
        return Workload.of(name, goal, target(table), SHARED, _ -> sql);
    }

    private static Workload change(String name, Goal goal, KeyedTable table, String sql)
    {
        return Workload.of(name, goal, target(table), COPY_FOR_EACH_RUN, _ -> sql).checkedBy(_ -> AGGREGATE);
    }

    private static Workload insert(String name, Goal goal, KeyedTable table)
    {
        return Workload.of(name, goal, target(table), COPY_FOR_EACH_SIDE, run -> insertRow(table, table.rowCount() + run.number()))
                .checkedBy(run -> lookup(table, table.rowCount() + run.number()));
    }

    private static Workload merge(String name, Goal goal, KeyedTable table, MergeSource source)
    {
        List<String> columns = Lists.transform(table.columns(), Column::name);
        String sql = "MERGE INTO target USING source ON target.id = source.id WHEN MATCHED THEN UPDATE SET %s WHEN NOT MATCHED THEN INSERT VALUES (%s)".formatted(
                columns.stream().skip(1).map(column -> column + " = source." + column).collect(joining(", ")),
                columns.stream().map(column -> "source." + column).collect(joining(", ")));
        return Workload.of(name, goal, ImmutableMap.of(TARGET, table, "source", source), COPY_FOR_EACH_RUN, _ -> sql)
                .checkedBy(_ -> AGGREGATE)
                .expecting(AGGREGATE.replace("FROM target", "FROM (SELECT * FROM target WHERE id NOT IN (SELECT id FROM source) UNION ALL TABLE source)"));
    }

    private static Workload concurrentUpdates(String name, KeyedTable table, int clients)
    {
        List<String> updates = IntStream.range(0, CONCURRENT_UPDATES).mapToObj(index -> mark(table, index)).collect(toImmutableList());
        return new Workload(name, new AllLand(CONCURRENT_UPDATES), target(table), COPY_FOR_EACH_RUN, _ -> updates, Optional.empty(), Optional.empty(), clients, Side.CATALOG)
                .checkedBy(_ -> "SELECT count(*) FROM target WHERE amount = -1");
    }

    private static Workload createTableAs(String name, double scale)
    {
        // The source is a Delta table because the tpch connector makes rows more slowly than either side writes them
        Function<Run, String> sql = run -> "CREATE TABLE created_%s WITH (location = '%s') AS SELECT * FROM lineitem".formatted(run.number(), run.emptyLocation());
        return Workload.of(name, new Faster(1), TpchContent.all(scale), SHARED, sql)
                .checkedBy(run -> "SELECT count(l_orderkey), sum(l_extendedprice), max(l_shipdate), max(l_comment) FROM created_" + run.number());
    }

    private static String lookup(KeyedTable table, long key)
    {
        return "SELECT * FROM target WHERE id = " + table.shape().keyLiteral(key);
    }

    private static String insertRow(KeyedTable table, long key)
    {
        return "INSERT INTO target (id, customer, amount, status, note, updated) VALUES (%s, 1, 2.5, 'new', 'inserted', TIMESTAMP '2025-06-01 12:00:00 UTC')"
                .formatted(table.shape().keyLiteral(key));
    }

    private static String mark(KeyedTable table, int index)
    {
        return "UPDATE target SET amount = -1 WHERE id = " + table.shape().keyLiteral(table.probeKey(index));
    }

    private static Map<String, TableContent> target(KeyedTable table)
    {
        return ImmutableMap.of(TARGET, table);
    }
}
