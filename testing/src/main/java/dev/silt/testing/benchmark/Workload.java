package dev.silt.testing.benchmark;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * A row of the benchmark that servers run.
 *
 * @param tables the tables to register, by the name that the statements use
 * @param statements what one run times
 * @param check a query, not timed, whose answer shows what a run changed
 * @param reference a query, not timed, that works out the check's answer without changing anything
 */
record Workload(
        String name,
        Goal goal,
        Map<String, TableContent> tables,
        Access access,
        Function<Run, List<String>> statements,
        Optional<Function<Run, String>> check,
        Optional<String> reference,
        Route route)
        implements Contest
{
    static final String TARGET = "target";

    /** Which copy of the target table a run gets. Other tables are never changed, so all sides share them. */
    enum Access
    {
        SHARED,
        COPY_FOR_EACH_SIDE,
        COPY_FOR_EACH_RUN,
        /** The server also forgets what it read to register the copy. */
        UNSEEN_COPY_FOR_EACH_RUN,
    }

    /** Runs with the same number do the same on every side. Each has an empty location to create a table in. */
    record Run(int number, String emptyLocation) {}

    /**
     * How the statements reach the tables.
     *
     * @param clients how many connections share a run's statements
     */
    record Route(String catalog, int clients, boolean throughCli) {}

    static Workload of(String name, Goal goal, Map<String, TableContent> tables, Access access, Function<Run, String> statement)
    {
        return new Workload(name, goal, tables, access, statement.andThen(ImmutableList::of), Optional.empty(), Optional.empty(), new Route(Side.CATALOG, 1, false));
    }

    static Workload concurrent(String name, Goal goal, KeyedTable table, Access access, int clients, List<String> statements)
    {
        return new Workload(name, goal, ImmutableMap.of(TARGET, table), access, _ -> statements, Optional.empty(), Optional.empty(), new Route(Side.CATALOG, clients, false));
    }

    @Override
    public String describe()
    {
        return Ascii.truncate(statements.apply(new Run(0, "...")).getFirst().replaceAll("--.*", "").replaceAll("\\s+", " ").strip(), 400, "...");
    }

    /** Whether every run does the same and changes nothing. */
    boolean isRepeatable()
    {
        return access == Access.SHARED && statements.apply(new Run(0, "")).equals(statements.apply(new Run(1, "")));
    }

    Workload as(String newName, Goal newGoal)
    {
        return new Workload(newName, newGoal, tables, access, statements, check, reference, route);
    }

    Workload checkedBy(Function<Run, String> query)
    {
        return new Workload(name, goal, tables, access, statements, Optional.of(query), reference, route);
    }

    Workload expecting(String query)
    {
        return new Workload(name, goal, tables, access, statements, check, Optional.of(query), route);
    }

    Workload inCatalog(String catalog)
    {
        return new Workload(name, goal, tables, access, statements, check, reference, new Route(catalog, route.clients(), route.throughCli()));
    }

    Workload throughCli()
    {
        return new Workload(name, goal, tables, access, statements, check, reference, new Route(route.catalog(), 1, true));
    }
}
