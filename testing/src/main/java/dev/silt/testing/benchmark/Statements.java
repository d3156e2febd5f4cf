package dev.silt.testing.benchmark;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import dev.silt.testing.benchmark.Workload.Access;

import java.util.List;
import java.util.stream.IntStream;

import static dev.silt.testing.benchmark.Workload.TARGET;
import static java.util.stream.Collectors.joining;

/** The kinds of workload that the rows are made of. */
final class Statements
{
    static final String AGGREGATE = "SELECT status, count(id), sum(customer), sum(amount), max(note), max(updated) FROM target GROUP BY status";
    static final String ONE_PERCENT = "customer % 100 = 7";

    private Statements() {}

    static Workload query(String name, Goal goal, KeyedTable table, String sql)
    {
        return Workload.of(name, goal, ImmutableMap.of(TARGET, table), Access.SHARED, _ -> sql);
    }

    static Workload lookup(String name, Goal goal, KeyedTable table)
    {
        return query(name, goal, table, select(table, table.probeKey(0)));
    }

    static Workload firstLookup(String name, Goal goal, KeyedTable table)
    {
        return Workload.of(name, goal, ImmutableMap.of(TARGET, table), Access.UNSEEN_COPY_FOR_EACH_RUN, _ -> select(table, table.probeKey(0)));
    }

    static Workload change(String name, Goal goal, KeyedTable table, String sql)
    {
        return Workload.of(name, goal, ImmutableMap.of(TARGET, table), Access.COPY_FOR_EACH_RUN, _ -> sql).checkedBy(_ -> AGGREGATE);
    }

    static Workload optimize(String name, Goal goal, KeyedTable table)
    {
        return change(name, goal, table, "ALTER TABLE target EXECUTE optimize")
                .checkedBy(_ -> "SELECT *, (SELECT count(DISTINCT \"$path\") < %s FROM target) FROM (%s)".formatted(table.files(), AGGREGATE))
                .expecting("SELECT *, true FROM (%s)".formatted(AGGREGATE));
    }

    static Workload insert(String name, Goal goal, KeyedTable table)
    {
        return Workload.of(name, goal, ImmutableMap.of(TARGET, table), Access.COPY_FOR_EACH_SIDE, run -> insertRow(table, table.rowCount() + run.number()))
                .checkedBy(run -> select(table, table.rowCount() + run.number()));
    }

    static Workload update(String name, Goal goal, KeyedTable table)
    {
        return Workload.of(name, goal, ImmutableMap.of(TARGET, table), Access.COPY_FOR_EACH_SIDE, run -> mark(table, run.number()))
                .checkedBy(run -> select(table, table.probeKey(run.number())));
    }

    /** @param otherKeys the columns that the join compares beside the key */
    static Workload merge(String name, Goal goal, KeyedTable table, MergeSource source, String... otherKeys)
    {
        List<String> columns = Lists.transform(table.columns(), Column::name);
        String sql = "MERGE INTO target USING source ON %s WHEN MATCHED THEN UPDATE SET %s WHEN NOT MATCHED THEN INSERT VALUES (%s)".formatted(
                Lists.asList("id", otherKeys).stream().map(key -> "target.%s = source.%s".formatted(key, key)).collect(joining(" AND ")),
                columns.stream().skip(1).map(column -> column + " = source." + column).collect(joining(", ")),
                columns.stream().map(column -> "source." + column).collect(joining(", ")));
        return Workload.of(name, goal, ImmutableMap.of(TARGET, table, "source", source), Access.COPY_FOR_EACH_RUN, _ -> sql)
                .checkedBy(_ -> AGGREGATE)
                .expecting(AGGREGATE.replace("FROM target", "FROM (SELECT * FROM target WHERE id NOT IN (SELECT id FROM source) UNION ALL TABLE source)"));
    }

    static Workload concurrentUpdates(String name, KeyedTable table, int clients, int count)
    {
        return Workload.concurrent(name, new Goal.AllLand(count), table, Access.COPY_FOR_EACH_RUN, clients, IntStream.range(0, count).mapToObj(index -> mark(table, index)).toList())
                .checkedBy(_ -> "SELECT count(*) FROM target WHERE amount = -1");
    }

    static String select(KeyedTable table, long key)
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
}
