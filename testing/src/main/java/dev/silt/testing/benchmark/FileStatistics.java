package dev.silt.testing.benchmark;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;

/** One file's statistics, in the JSON that Spark writes. */
final class FileStatistics
{
    private static final int INDEXED_COLUMNS = 32;
    private static final int STRING_PREFIX = 32;
    private static final DateTimeFormatter TIMESTAMP = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX", Locale.ROOT).withZone(ZoneOffset.UTC);

    private final List<Column> columns;
    private final Object[] least;
    private final Object[] greatest;
    private int rows;

    FileStatistics(List<Column> columns)
    {
        this.columns = columns.subList(0, Math.min(columns.size(), INDEXED_COLUMNS));
        least = new Object[this.columns.size()];
        greatest = new Object[this.columns.size()];
    }

    void add(List<Object> row)
    {
        for (int column = 0; column < least.length; column++) {
            @SuppressWarnings("unchecked")
            Comparable<Object> value = (Comparable<Object>) row.get(column);
            if (rows == 0 || value.compareTo(least[column]) < 0) {
                least[column] = value;
            }
            if (rows == 0 || value.compareTo(greatest[column]) > 0) {
                greatest[column] = value;
            }
        }
        rows++;
    }

    int rows()
    {
        return rows;
    }

    String toJson(boolean tightBounds)
    {
        ObjectNode json = JsonNodeFactory.instance.objectNode().put("numRecords", rows);
        ObjectNode minValues = json.putObject("minValues");
        ObjectNode maxValues = json.putObject("maxValues");
        ObjectNode nullCount = json.putObject("nullCount");
        for (int index = 0; index < least.length; index++) {
            Column column = columns.get(index);
            minValues.putPOJO(column.name(), bound(column, least[index], ""));
            maxValues.putPOJO(column.name(), bound(column, greatest[index], "\u007f"));
            nullCount.put(column.name(), 0);
        }
        return json.put("tightBounds", tightBounds).toString();
    }

    private static Object bound(Column column, Object value, String truncationSuffix)
    {
        return switch (column.type()) {
            case LONG, INTEGER, DOUBLE -> value;
            case DECIMAL -> BigDecimal.valueOf((long) value, 2);
            case STRING -> value.toString().length() > STRING_PREFIX ? value.toString().substring(0, STRING_PREFIX) + truncationSuffix : value;
            case DATE -> LocalDate.ofEpochDay((int) value).toString();
            case TIMESTAMP -> TIMESTAMP.format(Instant.ofEpochMilli((long) value / 1000));
        };
    }
}
