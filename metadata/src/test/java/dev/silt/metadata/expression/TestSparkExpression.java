package dev.silt.metadata.expression;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.TableSchema;
import io.trino.spi.Page;
import org.junit.jupiter.api.Test;

import java.util.List;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.TypeUtils.writeNativeValue;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Refusals, limits and references. The values of expressions are compared with Spark's own in the testing module.
 */
final class TestSparkExpression
{
    private static final TableSchema SCHEMA = new TableSchema(
            ImmutableList.of(Field.of("n", "integer"), Field.of("s", "string"), Field.of("a b", Field.STRUCT, Field.of("x", "long"), Field.of("y", "long"))),
            ImmutableList.of(),
            ColumnMapping.NONE);

    @Test
    void testBranchesThatAreNotTakenCannotFail()
    {
        assertThat(holds("n = 0 OR 10 / n > 1", 0, "")).isTrue();
        assertThat(holds("CASE WHEN n = 0 THEN true ELSE 1 / 0 > 1 END", 0, "")).isTrue();
        assertThatThrownBy(() -> holds("10 / n > 1", 0, "")).hasMessage("[10 / n > 1] fails for the row with n = 0: division by zero");
    }

    @Test
    void testRefusalsQuoteTheExpression()
    {
        ImmutableMap.<String, String>builder()
                .put("rand() > 0", "function rand is not supported")
                .put("m > 0", "there is no column m")
                .put("`a b`.z > 0", "there is no field z")
                .put("n + 1", "its type is INT, not BOOLEAN")
                .put("n >", "it ends too early")
                .put("n > 0; n", "';' is not expected there")
                .put("s = 'a", "a quote is not closed")
                .put("n = true", "BOOLEAN and INT have no common type")
                .put("s LIKE s", "patterns, units, field names and scales must be constants other than NULL")
                .put("date_format(s, 'YYYY') = s", "YYYY is not supported in a date pattern")
                .put("length(s, s) > 0", "function length is not supported with 2 arguments")
                .buildOrThrow()
                .forEach((text, reason) -> assertThatThrownBy(() -> SparkExpression.predicate(SCHEMA, text)).hasMessage("expression [%s] is not supported: %s", text, reason));
    }

    @Test
    void testLimits()
    {
        for (String text : ImmutableList.of("(".repeat(10_000) + "n", "NOT ".repeat(10_000) + "n", "- ".repeat(10_000) + "n", "n" + "+1".repeat(10_000), "n" + "::int".repeat(10_000))) {
            assertThatThrownBy(() -> SparkExpression.predicate(SCHEMA, text)).hasMessageEndingWith("it is nested more than 64 levels deep");
        }
        assertThatThrownBy(() -> SparkExpression.predicate(SCHEMA, "n IN (" + "1,".repeat(50_000) + "1)")).hasMessageEndingWith("it is longer than 100000 characters");
        assertThat(holds("n = 1" + " OR n = 2".repeat(10_000) + " OR n = 3", 3, "")).isTrue();
        assertThat(holds("(".repeat(60) + "n > 0" + " ) BETWEEN true AND true".repeat(60), 1, "")).isTrue();
        assertThat(holds("s LIKE '" + "%a".repeat(50) + "%b'", 0, "a".repeat(100_000))).isFalse();
        assertThatThrownBy(() -> holds("s RLIKE '^(.*a){30}b'", 0, "a".repeat(100))).hasMessageEndingWith("the pattern takes too many steps for a string of 100 characters");
        assertThatThrownBy(() -> holds("lpad(s, 2000000000) = s", 0, "a")).hasMessageEndingWith("a string would grow past 16777216 characters");
    }

    @Test
    void testColumns()
    {
        assertThat(columns("N > 0 AND `A B`.x < length('s')")).containsExactly("n", "a b.x");
        assertThat(columns("unknown(s) & `a b`.y > n(1)")).containsExactly("s", "a b.y");
        assertThat(columns("'not closed")).containsExactly("n", "s", "a b");
    }

    @Test
    void testGeneratedType()
    {
        assertThat(SparkExpression.typedFor(SCHEMA, Field.of("g", "integer"), "n * 2")).isEqualTo("n * 2");
        assertThat(SparkExpression.typedFor(SCHEMA, Field.of("g", "long"), "n * 2")).isEqualTo("CAST(n * 2 AS BIGINT)");
        assertThatThrownBy(() -> SparkExpression.typedFor(SCHEMA, Field.of("g", "date"), "n")).hasMessageEndingWith("INT is given where DATE is needed");
        assertThatThrownBy(() -> SparkExpression.typedFor(SCHEMA, Field.of("g", "date"), "current_date()")).hasMessageEndingWith("it depends on the current time");
        assertThatThrownBy(() -> SparkExpression.typedFor(SCHEMA, Field.of("n", "integer"), "n + 1")).hasMessageEndingWith("it refers to the generated column n");
    }

    private static List<String> columns(String text)
    {
        return SparkExpression.columns(SCHEMA, text).stream().map(Column::name).toList();
    }

    private static boolean holds(String text, long number, String string)
    {
        Page page = new Page(writeNativeValue(INTEGER, number), writeNativeValue(VARCHAR, utf8Slice(string)), writeNativeValue(SCHEMA.fields().getLast().type(), null));
        return BOOLEAN.getBoolean(SparkExpression.predicate(SCHEMA, text).evaluate(page), 0);
    }
}
