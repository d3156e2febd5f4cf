package dev.silt.testing.read;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ObjectArrays;
import dev.silt.testing.SqlTest;
import io.trino.Session;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Over random schemas, awkward values and predicates, every pushdown gives the answer that the engine gives on the same rows as VALUES.
 */
final class TestPushdownProperty
        extends SqlTest
{
    private static final String LONG_TEXT = "'" + "x".repeat(31);
    private static final Map<String, List<String>> VALUES = ImmutableMap.<String, List<String>>builder()
            .put("bigint", List.of("-9223372036854775808", "-1", "0", "1", "2", "9007199254740993", "9223372036854775807"))
            .put("tinyint", List.of("-128", "0", "5", "127"))
            .put("double", List.of("nan()", "-infinity()", "infinity()", "-0e0", "0e0", "0.1e0", "4.9e-324", "-1e308"))
            .put("real", List.of("nan()", "infinity()", "-0e0", "0e0", "0.1e0", "-2.5e0", "3e38"))
            .put("decimal(7,2)", List.of("-99999.99", "-0.01", "0", "1.10", "1.11", "99999.99"))
            .put("decimal(38,5)", List.of("DECIMAL '-999999999999999999999999999999999.99999'", "0.00001", "DECIMAL '12345678901234567890.12345'", "DECIMAL '12345678901234567890.12346'"))
            .put("varchar", List.of("' '", "'a'", "'a\"\\'", "'ab'", "'é'", "U&'\\FFFD'", "'😀'",
                    LONG_TEXT + "a'", LONG_TEXT + "ab'", LONG_TEXT + "a😀'", LONG_TEXT + "😀😀'", "U&" + LONG_TEXT + "a\\+10FFFFz'"))
            .put("date", List.of("'0001-01-01'", "'1582-10-10'", "'1969-12-31'", "'2024-02-29'", "'9999-12-31'"))
            .put("timestamp(6)", List.of("'1969-12-31 23:59:59.999999'", "'2024-01-01 00:00:00'", "'2024-01-01 00:00:00.000001'", "'2024-01-01 00:00:00.000999'", "'9999-12-31 23:59:59.999999'"))
            .put("timestamp(6) with time zone", List.of("'1890-01-01 00:00:00.0005 UTC'", "'2023-12-31 23:59:59.999999 UTC'", "'2024-01-01 00:00:00.000001 UTC'", "'2024-01-01 00:00:00.001 UTC'"))
            .put("boolean", List.of("true", "false"))
            .buildOrThrow();
    private static final int COLUMNS = 5;

    private Random random;
    private List<String> types;

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11})
    void sameAnswersAsWithoutPushdown(int seed)
    {
        random = new Random(seed);
        // Each type is the partition column for one seed, and a plain column beside it
        List<String> all = List.copyOf(VALUES.keySet());
        types = List.of(all.get(seed % all.size()), all.get(seed % all.size()), pick(all), pick(all), pick(all));
        String table = create("(id integer, c0 %s, c1 %s, c2 %s, c3 %s, r row(c4 %s)) WITH (partitioned_by = ARRAY['c0'], column_mapping_mode = '%s', checkpoint_interval = 4)",
                ObjectArrays.concat(types.toArray(), pick(List.of("NONE", "NAME", "ID"))));

        List<String> rows = new ArrayList<>();
        Session smallRowGroups = sessionWith("parquet_writer_row_group_max_row_count", "2");
        for (int file = 0; file < 5; file++) {
            // Few values in a file, so that its bounds can decide
            List<List<String>> pools = IntStream.range(0, COLUMNS).mapToObj(column -> Stream.generate(() -> value(column)).limit(1 + random.nextInt(3)).toList()).toList();
            int first = rows.size();
            for (int i = 0; i < 6; i++) {
                String nested = "CAST(%s AS row(c4 %s))".formatted(random.nextInt(8) == 0 ? "NULL" : "ROW(" + pick(pools.get(4)) + ")", types.get(4));
                // Rows that differ only in the sign of a zero share a partition
                rows.add("(%s, %s, %s, %s, %s, %s)".formatted(rows.size(), pick(pools.get(0)).replace("-0e0", "0e0"), pick(pools.get(1)), pick(pools.get(2)), pick(pools.get(3)), nested));
            }
            execute(smallRowGroups, "INSERT INTO " + table + " VALUES " + String.join(", ", rows.subList(first, rows.size())));
        }
        String kept = seed % 2 == 0 ? "true" : "id % 7 <> 3";
        execute("DELETE FROM " + table + " WHERE NOT (" + kept + ")");
        String model = "(SELECT * FROM (VALUES " + String.join(", ", rows) + ") t(id, c0, c1, c2, c3, r) WHERE " + kept + ")";

        // Many cases in one statement, since each statement costs more than its scans
        for (int round = 0; round < 2; round++) {
            String cases = IntStream.range(0, 10).mapToObj(this::query).collect(joining("\nUNION ALL "));
            assertThat(rows(cases.replace("$T", table))).as(cases).containsExactlyInAnyOrderElementsOf(rows("WITH model AS " + model + cases.replace("$T", "model")));
        }
    }

    private String query(int number)
    {
        String filter = Stream.generate(this::predicate).limit(number % 3).reduce((first, second) -> first + pick(List.of(" AND ", " AND ", " OR ")) + second).orElse("true");
        String source = "FROM $T WHERE " + filter;
        int index = random.nextInt(COLUMNS);
        String column = column(index);
        // Which of two equal zeros an aggregate returns is not defined
        String aggregate = pick(List.of("count(*)", "count(%s)", "min(%s)", "max(%s)")).formatted(column);
        String answer = "CAST(%s AS varchar)".formatted(types.get(index).matches("double|real") ? "a + 0" : "a");
        return "SELECT " + number + ", " + switch (random.nextInt(6)) {
            case 0, 1 -> "CAST(id AS varchar) " + source;
            case 2 -> "%s FROM (SELECT %s a %s)".formatted(answer, aggregate, source);
            case 3 -> "coalesce(CAST(c0 AS varchar), '') || %s FROM (SELECT c0, %s a %s GROUP BY c0)".formatted(answer, aggregate, source);
            case 4 -> "CAST(id AS varchar) FROM (SELECT id %s ORDER BY %s %s NULLS %s, id LIMIT %s)"
                    .formatted(source, column, pick(List.of("ASC", "DESC")), pick(List.of("FIRST", "LAST")), 1 + random.nextInt(9));
            default -> "CAST(count(id) AS varchar) FROM (SELECT id %s LIMIT %s)".formatted(source, 1 + random.nextInt(30));
        };
    }

    private String predicate()
    {
        int index = random.nextInt(COLUMNS);
        String column = column(index);
        return switch (random.nextInt(7)) {
            case 0 -> column + pick(List.of(" IS NULL", " IS NOT NULL"));
            case 1 -> "%s %s (%s, %s)".formatted(column, pick(List.of("IN", "NOT IN")), value(index), value(index));
            case 2 -> "%s BETWEEN %s AND %s".formatted(column, value(index), value(index));
            case 3 -> types.get(index).equals("varchar") ? column + " LIKE " + pick(List.of("'a%'", LONG_TEXT + "a%'", "'😀%'")) : "%s IS DISTINCT FROM %s".formatted(column, value(index));
            default -> "%s(%s %s %s)".formatted(pick(List.of("", "", "NOT ")), column, pick(List.of("=", "<>", "<", "<=", ">", ">=")), value(index));
        };
    }

    private static String column(int index)
    {
        return index == 4 ? "r.c4" : "c" + index;
    }

    private String value(int column)
    {
        return "CAST(%s AS %s)".formatted(random.nextInt(7) == 0 ? "NULL" : pick(VALUES.get(types.get(column))), types.get(column));
    }

    private <T> T pick(List<T> choices)
    {
        return choices.get(random.nextInt(choices.size()));
    }
}
