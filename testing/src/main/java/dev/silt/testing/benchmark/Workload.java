package dev.silt.testing.benchmark;

import com.google.common.collect.ImmutableList;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * One row of the benchmark.
 *
 * @param tables the tables to register, by the name that the statements use
 * @param statements what one run times
 * @param check a query, not timed, whose answer shows what a run changed
 * @param reference a query, not timed, that works out the check's answer without changing anything
 * @param clients how many connections share a run's statements
 */
record Workload(
        String name,
        Goal goal,
        Map<String, TableContent> tables,
        Access access,
        Function<Run, List<String>> statements,
        Optional<Function<Run, String>> check,
        Optional<String> reference,
        int clients,
        String catalog)
{
    static final String TARGET = "target";

    /** Which copy of the target table a run gets. Other tables are never changed, so all sides share them. */
    enum Access
    {
        SHARED,
        COPY_FOR_EACH_SIDE,
        COPY_FOR_EACH_RUN,
    }

    /** Runs with the same number do the same on every side. Each has an empty location to create a table in. */
    record Run(int number, String emptyLocation) {}

    static Workload of(String name, Goal goal, Map<String, TableContent> tables, Access access, Function<Run, String> statement)
    {
        return new Workload(name, goal, tables, access, statement.andThen(ImmutableList::of), Optional.empty(), Optional.empty(), 1, Side.CATALOG);
    }

    Workload checkedBy(Function<Run, String> query)
    {
        return new Workload(name, goal, tables, access, statements, Optional.of(query), reference, clients, catalog);
    }

    Workload expecting(String query)
    {
        return new Workload(name, goal, tables, access, statements, check, Optional.of(query), clients, catalog);
    }

    Workload inCatalog(String other)
    {
        return new Workload(name, goal, tables, access, statements, check, reference, clients, other);
    }
}
