package dev.silt.testing.spark;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.primitives.Longs;
import dev.silt.testing.TestingSilt;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import static com.google.common.collect.Iterables.getOnlyElement;
import static java.lang.Math.toIntExact;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Lets the two engines change one table in turn. After each turn the other reads it, and must agree with the writer
 * and with a model on the rows, the change feed and the row ids.
 * The table has {@code id BIGINT} and {@code n INT}, and the columns that a test adds.
 */
final class Turns
{
    private static final String ROW_TRACKING = "rowTracking";

    /**
     * A column, and what each engine's SQL says for its value in the row with an {@code id}.
     */
    private record Value(String column, String inSpark, String inSilt) {}

    private record Version(int value, long commit) {}

    private final List<Value> written = new ArrayList<>();
    private final List<Value> read = new ArrayList<>();
    private final List<String> conditions = new ArrayList<>();
    private final Map<Long, Version> rows = new TreeMap<>();
    private final Map<Long, String> rowIds = new HashMap<>();
    private final List<String> changes = new ArrayList<>();
    private Engines table;
    private List<String> features;
    private boolean hasFeed;
    private long feedStart;

    Turns(Engines table)
    {
        this.table = table;
    }

    Turns writing(String column, String inSpark, String inSilt)
    {
        written.add(new Value(column, inSpark, inSilt));
        return reading(column).where("%s IS NOT DISTINCT FROM %s".formatted(column, inSilt));
    }

    Turns writing(String column, String value)
    {
        return writing(column, value, value);
    }

    Turns writingVariant(String column, String json)
    {
        written.add(new Value(column, "parse_json(%s)".formatted(json), "CAST(json_parse(%s) AS variant)".formatted(json)));
        String text = "json_format(CAST(%s AS json))".formatted(column);
        read.add(new Value(column, "to_json(%s)".formatted(column), text));
        return where(text + " IS NOT DISTINCT FROM " + json);
    }

    /**
     * A column that the writers fill by themselves.
     */
    Turns reading(String column)
    {
        read.add(new Value(column, column, column));
        return this;
    }

    /**
     * A condition in Trino's SQL that every row must meet after every turn.
     */
    Turns where(String condition)
    {
        conditions.add(condition);
        return this;
    }

    /**
     * Returns the table as it is in the end.
     *
     * @param expected the features that Spark must find in Silt's checkpoint; they also say what can be done and compared
     */
    Engines take(String... expected)
    {
        features = ImmutableList.copyOf(expected);
        hasFeed = features.contains("changeDataFeed");
        feedStart = table.log().latestVersion() + 1;
        for (String row : table.silt("SELECT id, n, %s FROM $table".formatted(features.contains(ROW_TRACKING) ? "\"$row_commit_version\"" : "0"))) {
            List<String> fields = fields(row);
            rows.put(Long.parseLong(fields.getFirst()), new Version(Integer.parseInt(fields.get(1)), Long.parseLong(fields.getLast())));
        }
        boolean changeable = !features.contains("appendOnly");

        insert(true, 1, 2, 3, 4, 5, 6);
        checkSilt();

        insert(false, 7, 8, 9, 10);
        if (changeable) {
            update(1, 7);
            table.silt("DELETE FROM $table WHERE id IN (2, 8)");
            LongStream.of(2, 8).forEach(this::deleted);
            merge(false, 3, 4, 11);
        }
        checkBoth();

        if (changeable) {
            merge(true, 7, 9, 12);
        }
        else {
            insert(true, 12);
        }
        checkSilt();

        table.silt("ALTER TABLE $table SET PROPERTIES checkpoint_interval = " + (table.log().latestVersion() + 2));
        changes.clear();
        if (changeable) {
            merge(false, 7, 5, 13);
        }
        else {
            insert(false, 13);
        }
        table = table.copyFromCheckpoint();
        feedStart = table.log().latestVersion();
        assertThat(getOnlyElement(table.spark("DESCRIBE DETAIL $table"))).contains(features);

        // Spark goes on from the row ids and identity values in Silt's checkpoint
        insert(true, 14, 15);
        checkBoth();
        return table;
    }

    private void insert(boolean bySpark, long... ids)
    {
        run(bySpark, "INSERT INTO $table (%s) %s".formatted(columns(""), source(bySpark, ids)));
        Arrays.stream(ids).forEach(this::inserted);
    }

    private void update(long... ids)
    {
        table.silt("UPDATE $table SET n = n + 100 WHERE id IN (%s)".formatted(Longs.join(", ", ids)));
        Arrays.stream(ids).forEach(this::updated);
    }

    private void merge(boolean bySpark, long toUpdate, long toDelete, long toInsert)
    {
        run(bySpark, """
                MERGE INTO $table t USING (%s) s ON t.id = s.id
                WHEN MATCHED AND s.id = %s THEN DELETE
                WHEN MATCHED THEN UPDATE SET n = t.n + 100
                WHEN NOT MATCHED THEN INSERT (%s) VALUES (%s)
                """.formatted(source(bySpark, toUpdate, toDelete, toInsert), toDelete, columns(""), columns("s.")));
        updated(toUpdate);
        deleted(toDelete);
        inserted(toInsert);
    }

    private void run(boolean bySpark, String sql)
    {
        long before = table.log().latestVersion();
        var _ = bySpark ? table.spark(sql) : table.silt(sql);
        assertThat(table.log().latestVersion()).isEqualTo(before + 1);
    }

    private String columns(String prefix)
    {
        return Stream.concat(Stream.of("id", "n"), written.stream().map(Value::column)).map(name -> prefix + name).collect(joining(", "));
    }

    private String source(boolean bySpark, long... ids)
    {
        return "SELECT id, CAST(id AS INT) AS n%s FROM (SELECT CAST(k AS BIGINT) AS id FROM (VALUES (%s)) AS v(k)) AS ids".formatted(
                written.stream().map(value -> ", %s AS %s".formatted(bySpark ? value.inSpark() : value.inSilt(), value.column())).collect(joining()),
                Longs.join("), (", ids));
    }

    private void inserted(long id)
    {
        rows.put(id, new Version(toIntExact(id), table.log().latestVersion()));
        record("insert", id);
    }

    private void updated(long id)
    {
        record("update_preimage", id);
        rows.put(id, new Version(rows.get(id).value() + 100, table.log().latestVersion()));
        record("update_postimage", id);
    }

    private void deleted(long id)
    {
        record("delete", id);
        rows.remove(id);
    }

    private void record(String type, long id)
    {
        changes.add(ImmutableList.of(id, rows.get(id).value(), type, table.log().latestVersion()).toString());
    }

    private void checkBoth()
    {
        Reading silt = checkSilt();
        String others = read.stream().map(value -> ", " + value.inSpark()).collect(joining());
        String tracking = features.contains(ROW_TRACKING) ? ", _metadata.row_commit_version, _metadata.row_id" : "";
        assertThat(table.spark("SELECT id, n%s%s FROM $table".formatted(tracking, others))).as("rows in Spark").containsExactlyInAnyOrderElementsOf(silt.rows());
        if (hasFeed) {
            assertThat(table.spark("SELECT id, n, _change_type, _commit_version, _commit_timestamp%s FROM table_changes('$table', %s)".formatted(others, feedStart)))
                    .as("change feed in Spark")
                    .containsExactlyInAnyOrderElementsOf(silt.feed());
        }
    }

    private record Reading(List<String> rows, List<String> feed) {}

    private Reading checkSilt()
    {
        boolean tracked = features.contains(ROW_TRACKING);
        String others = read.stream().map(value -> ", " + value.inSilt()).collect(joining());
        List<String> found = table.silt("SELECT id, n%s%s FROM $table".formatted(tracked ? ", \"$row_commit_version\", \"$row_id\"" : "", others));
        assertThat(found).as("rows in Silt").map(row -> fields(row).subList(0, tracked ? 3 : 2).toString()).containsExactlyInAnyOrderElementsOf(rows.entrySet().stream()
                .map(row -> ImmutableList.of(row.getKey(), row.getValue().value(), row.getValue().commit()).subList(0, tracked ? 3 : 2).toString())
                .toList());
        if (tracked) {
            for (String row : found) {
                String rowId = fields(row).get(3);
                assertThat(rowId).as("row id of %s", row).containsOnlyDigits().isEqualTo(rowIds.computeIfAbsent(Long.valueOf(fields(row).getFirst()), _ -> rowId));
            }
            assertThat(rowIds.values()).as("row ids ever given").doesNotHaveDuplicates();
        }
        if (!conditions.isEmpty()) {
            assertThat(table.silt("SELECT id, n%s FROM $table WHERE NOT coalesce(%s, false)".formatted(others, String.join(" AND ", conditions)))).as("rows that break %s", conditions).isEmpty();
        }
        if (!hasFeed) {
            return new Reading(found, ImmutableList.of());
        }
        List<String> feed = table.silt("SELECT id, n, _change_type, _commit_version, _commit_timestamp%s FROM TABLE(system.table_changes('%s', '%s', %s))"
                .formatted(others, TestingSilt.SCHEMA, table.name(), feedStart - 1));
        assertThat(feed).as("change feed in Silt").map(row -> fields(row).subList(0, 4).toString()).containsExactlyInAnyOrderElementsOf(changes);
        return new Reading(found, feed);
    }

    private static List<String> fields(String row)
    {
        return Splitter.on(", ").splitToList(row.substring(1, row.length() - 1));
    }
}
