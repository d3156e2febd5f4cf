package dev.silt.testing.spark;

import com.google.common.collect.ImmutableList;
import com.google.common.io.Resources;
import dev.silt.metadata.expression.ExpressionException;
import dev.silt.metadata.expression.SparkExpression;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.TableSchema;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Each line of expressions.txt has the same type and value in Silt as in Spark for each row, or fails in both.
 */
final class TestSparkExpressions
{
    private static final String FAILS = "fails";
    private static final Pattern FLOATING = Pattern.compile("^\\[(float|double) (-?\\d[^]]*)");

    private record Input(String name, String kind, List<String> values)
    {
        Input(String name, String kind, String... values)
        {
            this(name, kind, Arrays.asList(values));
        }

        String literal(int row)
        {
            return "CAST(%s AS %s)".formatted(row == values.size() ? "NULL" : "'" + values.get(row) + "'", kind);
        }
    }

    // A last row of nulls follows these
    private static final List<Input> INPUTS = ImmutableList.of(
            new Input("b", "boolean", "true", "false", "true", "false"),
            new Input("y", "byte", "5", "-128", "127", "0"),
            new Input("i", "integer", "7", "-2147483648", "2147483647", "0"),
            new Input("l", "long", "-15", "-9223372036854775808", "9007199254740993", "0"),
            new Input("f", "float", "0.1", "-Infinity", "16777216", "2.5"),
            new Input("x", "double", "-2.675", "NaN", "1e300", "-0.0"),
            new Input("m", "decimal(10,2)", "12.35", "-99999999.99", "0.05", "0"),
            new Input("w", "decimal(38,18)", "1.000000000000000005", "-99999999999999999999.5", "0.333333333333333333", "0"),
            new Input("s", "string", "Hello, World", " 12 ", "Straße é😀\\n_%", ""),
            new Input("d", "date", "2024-02-29", "0001-01-01", "9999-12-31", "1582-10-10"),
            new Input("t", "timestamp", "2024-12-30 23:59:59.999999", "1969-12-31 23:59:59.5", "2021-01-03 00:00:00", "1500-03-01 12:30:00"),
            new Input("z", "timestamp_ntz", "2024-02-29 00:00:00", "1969-12-31 23:59:59.5", "2021-01-03 13:05:09.01", "1900-01-01 00:00:00"));
    private static final int ROWS = INPUTS.getFirst().values().size() + 1;
    private static final TableSchema SCHEMA = new TableSchema(INPUTS.stream().map(input -> Field.of(input.name(), input.kind())).toList(), ImmutableList.of(), ColumnMapping.NONE);

    private final Spark spark = Spark.shared();

    @Test
    void testAgreement()
            throws IOException
    {
        for (int row = 0; row < ROWS; row++) {
            spark.sql("CREATE OR REPLACE TEMPORARY VIEW row_%s AS %s".formatted(row, values(IntStream.of(row))));
        }
        spark.sql("CREATE OR REPLACE TEMPORARY VIEW all_rows AS " + values(IntStream.range(0, ROWS)));
        List<Page> pages = IntStream.range(0, ROWS).mapToObj(TestSparkExpressions::page).toList();
        List<String> expressions = Resources.readLines(Resources.getResource("spark/expressions.txt"), UTF_8).stream().filter(line -> !line.isBlank() && !line.startsWith("#")).toList();
        assertThat(expressions).isNotEmpty();

        List<String> differences = new ArrayList<>();
        for (String expression : expressions) {
            String shown = "concat(typeof(" + expression + "), ' ', coalesce(CAST((" + expression + ") AS STRING), 'NULL'))";
            SparkExpression compiled = SparkExpression.generating(SCHEMA, Field.of("result", "string"), shown);
            List<String> ours = pages.stream().map(page -> evaluate(compiled, page)).toList();
            List<String> theirs = ours.contains(FAILS)
                    ? IntStream.range(0, ROWS).mapToObj(row -> select(shown, "row_" + row).getFirst()).toList()
                    : select(shown, "all_rows");
            if (!ours.equals(theirs)) {
                differences.add("%s: Silt %s, Spark %s".formatted(expression, ours, theirs).replace("\n", "\\n"));
            }
        }
        assertThat(String.join("\n", differences)).isEmpty();
    }

    private List<String> select(String expression, String view)
    {
        try {
            return spark.sql("SELECT %s FROM %s".formatted(expression, view)).stream().map(TestSparkExpressions::withShortestDigits).toList();
        }
        catch (Spark.Refusal _) {
            return ImmutableList.of(FAILS);
        }
    }

    // JDK 17 prints some floating-point numbers with more digits than they need
    private static String withShortestDigits(String row)
    {
        return FLOATING.matcher(row).replaceAll(number -> number.group(1).equals("float") ? "[float " + Float.valueOf(number.group(2)) : "[double " + Double.valueOf(number.group(2)));
    }

    private static String evaluate(SparkExpression expression, Page page)
    {
        try {
            return "[%s]".formatted(VARCHAR.getSlice(expression.evaluate(page), 0).toStringUtf8());
        }
        catch (ExpressionException _) {
            return FAILS;
        }
    }

    private static String values(IntStream rows)
    {
        return "SELECT * FROM VALUES %s AS input(%s)".formatted(
                rows.mapToObj(row -> INPUTS.stream().map(input -> input.literal(row)).collect(joining(", ", "(", ")"))).collect(joining(", ")),
                INPUTS.stream().map(Input::name).collect(joining(", ")));
    }

    private static Page page(int row)
    {
        return new Page(INPUTS.stream().map(input -> SparkExpression.generating(SCHEMA, Field.of("result", input.kind()), input.literal(row)).evaluate(new Page(1))).toArray(Block[]::new));
    }
}
