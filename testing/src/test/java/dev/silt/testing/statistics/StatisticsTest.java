package dev.silt.testing.statistics;

import dev.silt.testing.SqlTest;
import io.trino.Session;

import java.util.List;

/**
 * Shorthands for tests of statistics.
 */
abstract class StatisticsTest
        extends SqlTest
{
    static final String FILE = "_delta_log/_trino_meta/extended_stats.json";

    final Session uncounted = sessionWith("extended_statistics_collect_on_write", "false");

    /**
     * As {@code name=count}, in the order of the columns.
     */
    List<String> distinctValues(String relation)
    {
        return statistic(relation, 2);
    }

    List<String> sizes(String relation)
    {
        return statistic(relation, 1);
    }

    /**
     * As a server that has nothing of the table in memory sees them.
     */
    List<String> storedDistinctValues(String table)
    {
        silt.awaitCheckpoints();
        execute("CALL rival.system.flush_metadata_cache('test', '%s')", table);
        return distinctValues("rival.test." + table);
    }

    long analyze(String table, String options)
    {
        return execute("ANALYZE " + table + (options.isEmpty() ? "" : " WITH (" + options + ")")).getUpdateCount().orElseThrow();
    }

    private List<String> statistic(String relation, int field)
    {
        return execute("SHOW STATS FOR " + relation).getMaterializedRows().stream()
                .filter(row -> row.getField(0) != null)
                .map(row -> row.getField(0) + "=" + (row.getField(field) instanceof Double value ? Long.toString(Math.round(value)) : "?"))
                .toList();
    }
}
