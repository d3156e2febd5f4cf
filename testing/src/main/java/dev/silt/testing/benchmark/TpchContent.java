package dev.silt.testing.benchmark;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import com.google.common.io.Resources;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.nio.charset.StandardCharsets.UTF_8;

/** A TPC-H table. Money is decimal, as in the specification, so that answers can be compared exactly. */
record TpchContent(String table, double scale)
        implements TableContent
{
    static Map<String, TableContent> all(double scale)
    {
        return TpchTable.getTables().stream().collect(toImmutableMap(TpchTable::getTableName, table -> new TpchContent(table.getTableName(), scale)));
    }

    static String query(int number)
    {
        try {
            String text = Resources.toString(Resources.getResource("io/trino/tpch/queries/q%s.sql".formatted(number)), UTF_8);
            // Query 15 comes as a view and a query
            String query = text.replaceFirst("(?s)CREATE OR REPLACE VIEW (\\w+) AS(.*?);", "WITH $1 AS ($2)").replace(";", "");
            // Trino 483 keeps more digits of a quotient than 476
            return switch (number) {
                case 8 -> "SELECT o_year, CAST(mkt_share AS decimal(18, 4)) FROM (%s)".formatted(query);
                case 17 -> "SELECT CAST(avg_yearly AS decimal(18, 2)) FROM (%s)".formatted(query);
                default -> query;
            };
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public List<Column> columns()
    {
        return TpchTable.getTable(table).getColumns().stream().map(column -> new Column(column.getColumnName(), type(column))).collect(toImmutableList());
    }

    @Override
    public int files()
    {
        return switch (table) {
            case "lineitem" -> (int) Math.ceil(8 * scale);
            case "orders", "partsupp" -> (int) Math.ceil(2 * scale);
            default -> 1;
        };
    }

    @Override
    public Stream<List<Object>> rows(int file)
    {
        return generate(TpchTable.getTable(table), file);
    }

    private <E extends TpchEntity> Stream<List<Object>> generate(TpchTable<E> generator, int file)
    {
        return Streams.stream(generator.createGenerator(scale, file + 1, files()))
                .map(entity -> ImmutableList.copyOf(Lists.transform(generator.getColumns(), column -> value(column, entity))));
    }

    private static Column.Type type(TpchColumn<?> column)
    {
        return switch (column.getType().getBase()) {
            case IDENTIFIER -> Column.Type.LONG;
            case INTEGER -> Column.Type.INTEGER;
            case DATE -> Column.Type.DATE;
            case DOUBLE -> Column.Type.DECIMAL;
            case VARCHAR -> Column.Type.STRING;
        };
    }

    private static <E extends TpchEntity> Object value(TpchColumn<E> column, E entity)
    {
        return switch (column.getType().getBase()) {
            case IDENTIFIER -> column.getIdentifier(entity);
            case INTEGER -> column.getInteger(entity);
            case DATE -> column.getDate(entity);
            case DOUBLE -> Math.round(column.getDouble(entity) * 100);
            case VARCHAR -> column.getString(entity);
        };
    }
}
