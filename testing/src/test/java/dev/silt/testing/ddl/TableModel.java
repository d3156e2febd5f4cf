package dev.silt.testing.ddl;

import com.google.common.base.Joiner;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.errorprone.annotations.FormatMethod;
import jakarta.annotation.Nullable;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static java.util.stream.Collectors.joining;

/**
 * A table in memory, which makes up random statements and does to itself what each should do.
 * It has a key, a number that may partition it, a row of numbers, and numbers that come and go. Row fields are named {@code r.name}.
 */
final class TableModel
{
    private static final List<String> TYPES = ImmutableList.of("smallint", "integer", "bigint");
    // Few, so that a name often returns after it was dropped or renamed
    private static final List<String> NAMES = ImmutableList.of("a", "b", "c", "d", "e");

    private final String table;
    private final Random random;
    private final List<Slot> columns = new ArrayList<>();
    private final List<Slot> fields = new ArrayList<>();
    private final Map<Long, Map<Slot, Long>> rows = new TreeMap<>();
    private final boolean clustered;
    private Slot partition = new Slot("p");
    private long nextKey;

    // Known by identity, as column mapping knows a column
    private static final class Slot
    {
        private String name;
        private int width;
        private Optional<Long> defaultValue = Optional.empty();

        Slot(String name)
        {
            this.name = name;
        }

        Slot copy()
        {
            Slot copy = new Slot(name);
            copy.width = width;
            copy.defaultValue = defaultValue;
            return copy;
        }
    }

    /**
     * A clustered table is never partitioned.
     */
    TableModel(String table, Random random, boolean clustered)
    {
        this.table = table;
        this.random = random;
        this.clustered = clustered;
    }

    TableModel copy()
    {
        TableModel copy = new TableModel(table, random, clustered);
        copy.become(this);
        return copy;
    }

    String restore(long version, TableModel then)
    {
        become(then);
        return alter("EXECUTE restore(version => %s)", version);
    }

    /**
     * A statement that changes no row.
     */
    String maintain()
    {
        String target = path(anySlot());
        return switch (random.nextInt(12)) {
            case 0, 1 -> alter("EXECUTE optimize");
            case 2 -> alter("EXECUTE optimize(file_size_threshold => '1B', deleted_fraction => 0)");
            case 3 -> alter("EXECUTE optimize(rewrite_all => true) WHERE \"$file_size\" > %s", random.nextInt(1000));
            case 4, 5 -> clustered
                    ? alter("SET PROPERTIES clustered_by = ARRAY[%s]", pick(ImmutableList.of("'k'", "'k', '%s'".formatted(partition.name))))
                    : alter("EXECUTE optimize(zorder_by => ARRAY['k'%s])", target.equals(partition.name) ? "" : ", '" + target + "'");
            case 6 -> alter("EXECUTE checkpoint");
            case 7 -> alter("EXECUTE compact_log");
            case 8 -> alter("EXECUTE verify");
            case 9, 10 -> "ANALYZE " + table + pick(ImmutableList.of("", " WITH (mode = 'full_refresh')"));
            default -> "CALL system.%s(schema_name => 'test', table_name => '%s')".formatted(pick(ImmutableList.of("drop_extended_stats", "flush_metadata_cache")), table);
        };
    }

    List<String> columnNames()
    {
        return Stream.concat(columns.stream().map(column -> column.name), Stream.of("k", "r")).toList();
    }

    /**
     * In the order of the key, as text.
     */
    List<String> rows()
    {
        return rows.entrySet().stream().map(row -> {
            List<Object> values = new ArrayList<>(values(row.getValue(), columns));
            values.add(row.getKey());
            values.add(values(row.getValue(), fields));
            return values.toString();
        }).toList();
    }

    String replace()
    {
        rows.clear();
        columns.clear();
        fields.clear();
        partition = new Slot("p");
        Collections.addAll(columns, new Slot("a"), new Slot("b"), partition);
        Collections.addAll(fields, new Slot("a"), new Slot("b"));
        return """
                CREATE OR REPLACE TABLE %s (a smallint, b smallint, p smallint, k bigint, r ROW(a smallint, b smallint))
                WITH (%s, deletion_vectors_enabled = %s, checkpoint_interval = 4%s)""".formatted(
                table,
                clustered ? "clustered_by = ARRAY['p', 'k']" : "partitioned_by = ARRAY[%s]".formatted(pick(ImmutableList.of("", "'p'"))),
                random.nextBoolean(),
                pick(ImmutableList.of("", ", column_mapping_mode = 'NAME'", ", column_mapping_mode = 'ID'")));
    }

    String next()
    {
        if (rows.size() < 3) {
            return insert();
        }
        return switch (random.nextInt(20)) {
            case 0, 1 -> insert();
            case 2, 3 -> delete();
            case 4, 5, 6 -> update();
            case 7, 8, 9 -> merge();
            case 10, 11 -> add();
            case 12, 13 -> drop();
            case 14, 15 -> rename();
            case 16 -> widen();
            case 17 -> setDefault();
            case 18 -> alter("SET PROPERTIES extra_properties = MAP(ARRAY['delta.%s'], ARRAY['%s'])",
                    pick(ImmutableList.of("enableDeletionVectors", "enableChangeDataFeed", "enableRowTracking", "enableInCommitTimestamps")), random.nextInt(4) > 0);
            default -> random.nextBoolean() ? replace() : truncate();
        };
    }

    private void become(TableModel other)
    {
        Map<Slot, Slot> copies = Maps.toMap(Iterables.concat(other.columns, other.fields), Slot::copy);
        columns.clear();
        columns.addAll(Lists.transform(other.columns, copies::get));
        fields.clear();
        fields.addAll(Lists.transform(other.fields, copies::get));
        partition = copies.get(other.partition);
        rows.clear();
        other.rows.forEach((key, row) -> {
            rows.put(key, new HashMap<>());
            copies.forEach((slot, copy) -> rows.get(key).put(copy, row.get(slot)));
        });
    }

    String insert()
    {
        Slot omitted = pick(columns);
        List<Slot> given = columns.stream().filter(column -> !column.equals(omitted)).toList();
        String tuples = Stream.generate(() -> {
            Map<Slot, Long> row = newRow();
            row.put(omitted, omitted.defaultValue.orElse(null));
            rows.put(nextKey, row);
            return "(%s)".formatted(tuple(nextKey++, row, given));
        }).limit(2 + random.nextInt(6)).collect(joining(", "));
        return "INSERT INTO %s (%s, k, r) VALUES %s".formatted(table, given.stream().map(column -> column.name).collect(joining(", ")), tuples);
    }

    private String delete()
    {
        Map.Entry<String, Predicate<Map<Slot, Long>>> condition = condition();
        rows.values().removeIf(condition.getValue());
        return "DELETE FROM %s WHERE %s".formatted(table, condition.getKey());
    }

    private String update()
    {
        Map.Entry<String, Predicate<Map<Slot, Long>>> condition = condition();
        Slot column = pick(columns);
        Long value = value(column);
        rows.values().stream().filter(condition.getValue()).forEach(row -> row.put(column, value));
        return "UPDATE %s SET %s = %s WHERE %s".formatted(table, column.name, value, condition.getKey());
    }

    private String merge()
    {
        List<Long> keys = ImmutableList.of(pick(ImmutableList.copyOf(rows.keySet())), pick(ImmutableList.copyOf(rows.keySet())), nextKey++).stream().distinct().toList();
        Slot column = pick(columns);
        Long value = value(column);
        Map<Slot, Long> inserted = newRow();
        for (long key : keys) {
            if (!rows.containsKey(key)) {
                rows.put(key, inserted);
            }
            else if (key % 3 == 0) {
                rows.remove(key);
            }
            else {
                rows.get(key).put(column, value);
            }
        }
        return """
                MERGE INTO %s t USING (VALUES %s) s(key) ON t.k = s.key WHEN MATCHED AND s.key %% 3 = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET %s = %s
                WHEN NOT MATCHED THEN INSERT VALUES (%s)""".formatted(table, Joiner.on(", ").join(keys), column.name, value, tuple(keys.getLast(), inserted, columns));
    }

    private String truncate()
    {
        rows.clear();
        return "TRUNCATE TABLE " + table;
    }

    private String add()
    {
        boolean nested = random.nextBoolean();
        return freeName(nested ? fields : columns).map(Slot::new).map(slot -> {
            if (nested) {
                fields.add(slot);
                return alter("ADD COLUMN r.%s smallint", slot.name);
            }
            int position = random.nextInt(columns.size() + 1);
            columns.add(position, slot);
            return alter("ADD COLUMN %s smallint %s", slot.name, position == 0 ? "FIRST" : "AFTER " + columns.get(position - 1).name);
        }).orElseGet(this::update);
    }

    private String drop()
    {
        Slot slot = anySlot();
        if (slot.equals(partition) || siblings(slot).size() <= (fields.contains(slot) ? 1 : 2)) {
            return add();
        }
        String statement = alter("DROP COLUMN %s", path(slot));
        siblings(slot).remove(slot);
        return statement;
    }

    private String rename()
    {
        Slot slot = anySlot();
        return freeName(siblings(slot)).map(name -> {
            String statement = alter("RENAME COLUMN %s TO %s", path(slot), name);
            slot.name = name;
            return statement;
        }).orElseGet(this::delete);
    }

    private String widen()
    {
        Slot slot = anySlot();
        slot.width = Math.min(slot.width + 1, TYPES.size() - 1);
        return alter("ALTER COLUMN %s SET DATA TYPE %s", path(slot), TYPES.get(slot.width));
    }

    private String setDefault()
    {
        Slot column = pick(columns);
        column.defaultValue = column.defaultValue.isPresent() ? Optional.empty() : Optional.of(random.nextLong(5));
        return alter("ALTER COLUMN %s %s", column.name, column.defaultValue.map(value -> "SET DEFAULT " + value).orElse("DROP DEFAULT"));
    }

    private Map.Entry<String, Predicate<Map<Slot, Long>>> condition()
    {
        Slot slot = anySlot();
        long bound = random.nextLong(5);
        return switch (random.nextInt(3)) {
            case 0 -> Map.entry(path(slot) + " IS NULL", row -> row.get(slot) == null);
            case 1 -> Map.entry(path(slot) + " = " + bound, row -> row.get(slot) != null && row.get(slot) == bound);
            default -> Map.entry(path(slot) + " > " + bound, row -> row.get(slot) != null && row.get(slot) > bound);
        };
    }

    private Map<Slot, Long> newRow()
    {
        Map<Slot, Long> row = new HashMap<>();
        Iterables.concat(columns, fields).forEach(slot -> row.put(slot, value(slot)));
        return row;
    }

    @Nullable
    private Long value(Slot slot)
    {
        return switch (random.nextInt(7)) {
            case 0 -> null;
            // The largest value of the column's type
            case 1 -> Long.MAX_VALUE >> (Long.SIZE - (Short.SIZE << slot.width));
            default -> random.nextLong(5);
        };
    }

    private String tuple(long key, Map<Slot, Long> row, List<Slot> given)
    {
        return "%s, %s, ROW(%s)".formatted(literals(row, given), key, literals(row, fields));
    }

    private static String literals(Map<Slot, Long> row, List<Slot> slots)
    {
        return slots.stream().map(slot -> "CAST(%s AS %s)".formatted(row.get(slot), TYPES.get(slot.width))).collect(joining(", "));
    }

    private static List<Long> values(Map<Slot, Long> row, List<Slot> slots)
    {
        return slots.stream().map(row::get).toList();
    }

    private Optional<String> freeName(List<Slot> slots)
    {
        List<String> free = NAMES.stream().filter(name -> slots.stream().noneMatch(slot -> slot.name.equals(name))).toList();
        return free.isEmpty() ? Optional.empty() : Optional.of(pick(free));
    }

    private Slot anySlot()
    {
        return pick(random.nextInt(3) == 0 ? fields : columns);
    }

    private List<Slot> siblings(Slot slot)
    {
        return fields.contains(slot) ? fields : columns;
    }

    private String path(Slot slot)
    {
        return (fields.contains(slot) ? "r." : "") + slot.name;
    }

    @FormatMethod
    private String alter(String change, Object... arguments)
    {
        return "ALTER TABLE " + table + " " + change.formatted(arguments);
    }

    private <T> T pick(List<T> choices)
    {
        return choices.get(random.nextInt(choices.size()));
    }
}
