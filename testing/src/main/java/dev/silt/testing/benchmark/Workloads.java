package dev.silt.testing.benchmark;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import dev.silt.testing.benchmark.Goal.Control;
import dev.silt.testing.benchmark.Goal.Faster;
import dev.silt.testing.benchmark.Goal.FewRequests;
import dev.silt.testing.benchmark.Goal.GrowsAtMost;
import dev.silt.testing.benchmark.Goal.RetainsAtMost;
import dev.silt.testing.benchmark.Goal.TakesAtMost;
import dev.silt.testing.benchmark.TableContent.Trait;
import dev.silt.testing.benchmark.Workload.Run;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;

import static dev.silt.testing.benchmark.Statements.AGGREGATE;
import static dev.silt.testing.benchmark.Statements.ONE_PERCENT;
import static dev.silt.testing.benchmark.Statements.change;
import static dev.silt.testing.benchmark.Statements.concurrentUpdates;
import static dev.silt.testing.benchmark.Statements.firstLookup;
import static dev.silt.testing.benchmark.Statements.insert;
import static dev.silt.testing.benchmark.Statements.lookup;
import static dev.silt.testing.benchmark.Statements.merge;
import static dev.silt.testing.benchmark.Statements.query;
import static dev.silt.testing.benchmark.Statements.update;
import static dev.silt.testing.benchmark.Workload.Access.COPY_FOR_EACH_RUN;
import static dev.silt.testing.benchmark.Workload.Access.SHARED;
import static dev.silt.testing.benchmark.Workload.TARGET;

/** Every row of the benchmark, with its goal. */
final class Workloads
{
    private static final Set<String> WITH_LATENCY = ImmutableSet.of(
            "lookup-first", "lookup-again", "merge-recent", "merge-scattered", "many-update", "large-delete", "large-scan-vectors", "small-files-scan", "small-insert");
    private static final Set<String> THROUGH_CLI = ImmutableSet.of("lookup-again", "merge-scattered", "small-insert");
    // A row group, which is what an open file holds
    private static final int OPEN_FILE_MEGABYTES = 128;

    private final Sizes sizes;
    private final RowShape shape;
    private final KeyedTable many;
    private final KeyedTable tenTimesMany;
    private final KeyedTable large;

    private Workloads(Sizes sizes)
    {
        this.sizes = sizes;
        shape = new RowShape(sizes.columns, sizes.keyType, sizes.seed);
        many = new KeyedTable(shape, sizes.manyFiles, 10, Trait.CHECKPOINT);
        // The appended file makes a new checkpoint due
        tenTimesMany = new KeyedTable(shape, 10 * sizes.manyFiles, 10, Trait.CHECKPOINT).withAppendedFiles(1);
        large = new KeyedTable(shape, sizes.files, sizes.rows / sizes.files);
    }

    static List<Contest> all(Sizes sizes)
    {
        Workloads rows = new Workloads(sizes);
        List<Workload> core = rows.core();
        return ImmutableList.<Contest>builder()
                .addAll(core)
                .addAll(rows.growth())
                .addAll(rows.memory())
                .addAll(repeat(core, WITH_LATENCY, "latency-", row -> row.inCatalog(Side.DISTANT_CATALOG)))
                .addAll(repeat(core, THROUGH_CLI, "cli-", Workload::throughCli))
                .addAll(WideWorkloads.all(sizes, rows.large))
                .addAll(rows.tpch())
                .addAll(Listing.all(rows.many))
                .build();
    }

    private List<Workload> core()
    {
        KeyedTable vectors = new KeyedTable(shape, large.files(), large.rowsPerFile(), Trait.DELETED_ROWS);
        KeyedTable smallFiles = new KeyedTable(shape, sizes.smallFiles, 1000);
        KeyedTable small = new KeyedTable(shape, 2, 1000);
        return ImmutableList.of(
                Workload.of("control-trivial", new Control(), ImmutableMap.of(), SHARED, _ -> "SELECT * FROM tpch.tiny.nation WHERE nationkey = 7"),
                Workload.of("control-scan", new Control(), ImmutableMap.of(), SHARED, _ -> "SELECT returnflag, sum(quantity) FROM tpch.tiny.lineitem GROUP BY 1"),
                query("large-scan", new Faster(1.25), large, AGGREGATE),
                query("large-scan-vectors", new Faster(1.25), vectors, AGGREGATE),
                query("small-files-scan", new Faster(2), smallFiles, AGGREGATE),
                Statements.optimize("small-files-optimize", new Faster(2), smallFiles),
                concurrentUpdates("small-concurrent", small, 8, 40),
                change("large-delete", new Faster(2.5), large, "DELETE FROM target WHERE " + ONE_PERCENT),
                change("large-update", new Faster(1.5), large, "UPDATE target SET amount = amount + 1 WHERE " + ONE_PERCENT),
                merge("merge-scattered", new Faster(2), large, MergeSource.scattered(large, sizes.mergeKeys)),
                merge("merge-recent", new Faster(2), large, MergeSource.recent(large, sizes.mergeKeys)),
                query("large-min-max", new Faster(8), large, "SELECT min(id), max(id) FROM target"),
                query("large-count-vectors", new Faster(8), vectors, "SELECT count(*) FROM target"),
                query("large-top-ten", new Faster(10), large, "SELECT * FROM target ORDER BY id DESC LIMIT 10"),
                insert("small-insert", new Faster(1.5), small),
                firstLookup("lookup-first", new Faster(5), many),
                lookup("lookup-again", new Faster(15), many),
                update("many-update", new Faster(8), many),
                insert("many-insert", new Faster(40), many),
                query("many-count", new Faster(500), many, "SELECT count(*) FROM target"));
    }

    private List<Workload> growth()
    {
        KeyedTable tenTimesLarge = new KeyedTable(shape, 10 * large.files(), large.rowsPerFile());
        return ImmutableList.of(
                lookup("growth-lookup", new TakesAtMost(2, "lookup-again"), tenTimesMany),
                insert("growth-insert", new TakesAtMost(2, "many-insert"), tenTimesMany),
                // No file holds this key, so every request is to the log
                query("growth-log-requests", new FewRequests(2), many, Statements.select(many, -1)),
                query("growth-scan", new TakesAtMost(10, "large-scan"), tenTimesLarge, AGGREGATE),
                merge("growth-merge", new TakesAtMost(10, "merge-scattered"), tenTimesLarge, MergeSource.scattered(tenTimesLarge, 10 * sizes.mergeKeys)));
    }

    private List<Workload> memory()
    {
        KeyedTable wide = new KeyedTable(new RowShape(Math.max(20, sizes.columns), sizes.keyType, sizes.seed), sizes.snapshotFiles, 10, Trait.CHECKPOINT);
        Goal withinCache = new GrowsAtMost(Side.SMALL_CACHE_MEGABYTES, Optional.empty());
        Workload merge = merge("memory-merge-10x", new GrowsAtMost(OPEN_FILE_MEGABYTES, Optional.of("memory-merge-idle")), large, MergeSource.scattered(large, 10 * sizes.mergeKeys));
        // The same join, from which no row reaches a sink
        String idleMerge = merge.statements().apply(new Run(0, "")).getFirst().replace("MATCHED THEN", "MATCHED AND source.amount + source.customer < 0 THEN");
        return ImmutableList.of(
                lookup("memory-snapshot", new RetainsAtMost(300, wide.files()), wide),
                lookup("memory-uncached-lookup", withinCache, tenTimesMany).inCatalog(Side.SMALL_CACHE_CATALOG),
                Workload.of("memory-uncached-checkpoint", withinCache, ImmutableMap.of(TARGET, tenTimesMany), COPY_FOR_EACH_RUN, _ -> "ALTER TABLE target EXECUTE checkpoint")
                        .inCatalog(Side.SMALL_CACHE_CATALOG),
                Workload.of("memory-merge-idle", new Goal.HeapControl(), merge.tables(), COPY_FOR_EACH_RUN, _ -> idleMerge),
                merge);
    }

    private List<Workload> tpch()
    {
        Map<String, TableContent> tables = TpchContent.all(sizes.tpchScale);
        List<Workload> rows = new ArrayList<>();
        for (int number = 1; number <= 22; number++) {
            String sql = TpchContent.query(number);
            rows.add(Workload.of("tpch-q%02d".formatted(number), new Faster(1), tables, SHARED, _ -> sql));
        }
        // The source is a Delta table because the tpch connector makes rows more slowly than either side writes them
        Function<Run, String> create = run -> "CREATE TABLE created_%s WITH (location = '%s') AS SELECT * FROM lineitem".formatted(run.number(), run.emptyLocation());
        rows.add(Workload.of("tpch-create", new Faster(1), tables, SHARED, create)
                .checkedBy(run -> "SELECT count(l_orderkey), sum(l_extendedprice), max(l_shipdate), max(l_comment) FROM created_" + run.number()));
        return rows;
    }

    private static List<Workload> repeat(List<Workload> rows, Set<String> names, String prefix, UnaryOperator<Workload> change)
    {
        return rows.stream().filter(row -> names.contains(row.name())).map(row -> change.apply(row).as(prefix + row.name(), new Faster(1))).toList();
    }
}
