package dev.silt.testing.benchmark;

import com.google.common.collect.ImmutableList;
import com.google.common.primitives.Longs;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;

/**
 * The rows of the synthetic tables: a key, then five kinds of column, repeated up to the width.
 *
 * @param changed whether the amounts and the notes are those that a MERGE brings
 */
record RowShape(int width, KeyType keyType, long seed, boolean changed)
{
    static final int MINIMUM_WIDTH = 6;

    private static final List<Column> VALUE_COLUMNS = ImmutableList.of(
            new Column("customer", Column.Type.LONG),
            new Column("amount", Column.Type.DOUBLE),
            new Column("status", Column.Type.STRING),
            new Column("note", Column.Type.STRING),
            new Column("updated", Column.Type.TIMESTAMP));
    private static final List<String> STATUSES = ImmutableList.of("new", "paid", "shipped", "delivered", "returned");
    private static final long FIRST_SECOND = Instant.parse("2024-01-01T00:00:00Z").getEpochSecond();

    enum KeyType
    {
        BIGINT,
        STRING,
        /** Random, so that every file spans all keys. */
        UUID,
    }

    RowShape(int width, KeyType keyType, long seed)
    {
        this(width, keyType, seed, false);
    }

    List<Column> columns()
    {
        ImmutableList.Builder<Column> columns = ImmutableList.builder();
        columns.add(new Column("id", keyType == KeyType.BIGINT ? Column.Type.LONG : Column.Type.STRING));
        for (int index = 0; index < width - 1; index++) {
            Column column = VALUE_COLUMNS.get(index % VALUE_COLUMNS.size());
            columns.add(index < VALUE_COLUMNS.size() ? column : new Column(column.name() + "_" + index, column.type()));
        }
        return columns.build();
    }

    List<Object> row(long key)
    {
        SplittableRandom random = new SplittableRandom((seed << 40) + key);
        List<Object> row = new ArrayList<>(width + VALUE_COLUMNS.size());
        row.add(keyValue(key));
        while (row.size() < width) {
            row.add(random.nextLong(1_000_000));
            // Quarters add up exactly in any order, so sums can be compared
            row.add(random.nextInt(400_000) / 4.0 + (changed ? 1 : 0));
            row.add(STATUSES.get(random.nextInt(STATUSES.size())));
            row.add(HexFormat.of().toHexDigits(changed ? ~random.nextLong() : random.nextLong()));
            row.add((FIRST_SECOND + key + random.nextInt(60)) * 1_000_000);
        }
        return row.subList(0, width);
    }

    String keyLiteral(long key)
    {
        return keyType == KeyType.BIGINT ? "BIGINT '%s'".formatted(key) : "'%s'".formatted(keyValue(key));
    }

    private Object keyValue(long key)
    {
        return switch (keyType) {
            case BIGINT -> key;
            case STRING -> "key-" + HexFormat.of().toHexDigits(key);
            case UUID -> UUID.nameUUIDFromBytes(Longs.toByteArray(key)).toString();
        };
    }
}
