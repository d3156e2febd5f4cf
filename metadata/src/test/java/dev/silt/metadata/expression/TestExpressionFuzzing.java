package dev.silt.metadata.expression;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import dev.silt.metadata.Fuzzer;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.JsonBlocks;
import dev.silt.metadata.schema.TableSchema;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.type.Type;
import org.junit.jupiter.api.Test;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.TypeUtils.writeNativeValue;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

final class TestExpressionFuzzing
{
    private static final TableSchema SCHEMA = new TableSchema(
            ImmutableList.of(
                    Field.of("n", "long"),
                    Field.of("s", "string"),
                    Field.of("d", "double"),
                    Field.of("t", "timestamp_ntz"),
                    Field.arrayOf("a", Field.of("", "integer")),
                    Field.mapOf("m", Field.of("", "string"), Field.of("", Field.STRUCT, Field.of("x", "long")))),
            ImmutableList.of(),
            ColumnMapping.NONE);
    private static final Page ROWS = new Page(
            column(0, 7L, Long.MIN_VALUE),
            column(1, utf8Slice("é😀 7"), utf8Slice("")),
            column(2, -0.0, 1e308),
            column(3, 0L, Long.MAX_VALUE),
            nested(4, "[[1, null], [], null]"),
            nested(5, "[{\"k\": {\"x\": 1}}, {}, null]"));

    private static final List<String> LEAVES = Splitter.on(" ; ").splitToList("""
            n ; s ; s ; d ; t ; a ; m ; m['k'].x ; a[0] ; NULL ; true ; 0 ; 1 ; -1 ; 2 ; 39 ; -400 ; 2147483647 ; -2147483648 ; 9223372036854775807 ; 127Y ; 1.5 ; 1e308 ; 1e-30BD ; \
            99999999999999999999999999999999999999 ; 0.5F ; double('NaN') ; '' ; 'a' ; '%_' ; '(a|b)*' ; '$9' ; '\\\\' ; 'yyyy-MM' ; 'week' ; '1e999999999' ; ' 12 ' ; '2024-02-30' ; X'FF' ; \
            string(X'F0') ; DATE '0001-01-01' ; DATE '+5000000-01-01' ; TIMESTAMP '9999-12-31 23:59:59' ; INTERVAL 2147483647 YEARS ; INTERVAL 1 SECOND""");
    private static final List<String> TYPES = ImmutableList.of("boolean", "tinyint", "int", "bigint", "float", "double", "decimal(38,37)", "decimal(1,0)", "string", "binary", "date", "timestamp");
    private static final List<String> FORMS = ImmutableList.of(
            "(# + #)", "(# - #)", "(# * #)", "(# / #)", "(# % #)", "(# DIV #)", "(# || #)", "(# < #)", "(# <=> #)", "(# AND #)", "(NOT #)", "(- #)", "(# IN (#, #))",
            "(# BETWEEN # AND #)", "(# LIKE #)", "(# RLIKE #)", "CASE # WHEN # THEN # ELSE # END", "(#)[#]", "CAST(# AS @)", "CAST(# AS @)", "TRY_CAST(# AS @)");
    private static final List<String> FUNCTIONS = FunctionTable.names().stream().filter(name -> name.matches("\\w+")).sorted().toList();

    @Test
    void anyTextIsEvaluatedOrRefused()
    {
        Fuzzer.run(20_000, fuzzer -> fuzzer.below(5) == 0 ? fuzzer.damage(expression(fuzzer, 2)) : expression(fuzzer, 1 + fuzzer.below(2)), text -> {
            SparkExpression.columns(SCHEMA, text);
            Optional<String> result = evaluate("string(%s\n)".formatted(text));
            // Layout changes nothing
            assertThat(evaluate("STRING /* a */ (\t%s\r\n) -- b".formatted(text))).isEqualTo(result);
            return result.isPresent();
        });
    }

    /**
     * Written with no parentheses, against the same sum of products in exact arithmetic.
     */
    @Test
    void arithmeticHasItsPrecedenceAndOverflows()
    {
        Fuzzer.run(3000, fuzzer -> Stream.generate(() -> Stream.generate(() -> fuzzer.pick(List.of(0L, 1L, -3L, 7L, 1L << 31, -(1L << 62)))).limit(1 + fuzzer.below(3)).toList())
                .limit(1 + fuzzer.below(4)).toList(), terms -> {
            Optional<String> expected;
            try {
                expected = terms.stream().map(factors -> factors.stream().reduce(1L, Math::multiplyExact)).reduce(Math::subtractExact).map(Object::toString);
            }
            catch (ArithmeticException _) {
                expected = Optional.empty();
            }
            String text = terms.stream().map(factors -> factors.stream().map(factor -> factor + "L").collect(joining("*"))).collect(joining(" - ", "string(", ")"));
            assertThat(evaluate(text)).isEqualTo(expected);
            return expected.isPresent();
        });
    }

    private static Block column(int channel, Object first, Object second)
    {
        Type type = SCHEMA.fields().get(channel).type();
        BlockBuilder builder = type.createBlockBuilder(null, 3);
        Arrays.asList(first, second, null).forEach(value -> writeNativeValue(type, builder, value));
        return builder.build();
    }

    private static Block nested(int channel, String values)
    {
        return JsonBlocks.toBlock(SCHEMA.fields().get(channel).type(), ActionJson.parse("values", values).valueStream().toList());
    }

    private static String expression(Fuzzer fuzzer, int depth)
    {
        if (depth == 0) {
            return fuzzer.pick(LEAVES);
        }
        String form = fuzzer.below(3) == 0 ? fuzzer.pick(FORMS).replace("@", fuzzer.pick(TYPES)) : fuzzer.pick(FUNCTIONS) + "(#" + ", #".repeat(fuzzer.below(3)) + ")";
        return Pattern.compile("#").matcher(form).replaceAll(_ -> Matcher.quoteReplacement(expression(fuzzer, fuzzer.below(depth))));
    }

    /**
     * The value for the first row, or empty if the text is refused or fails for it.
     */
    private static Optional<String> evaluate(String text)
    {
        List<String> values = new ArrayList<>();
        try {
            SparkExpression expression = SparkExpression.generating(SCHEMA, Field.of("result", "string"), text);
            for (int row = 0; row < ROWS.getPositionCount(); row++) {
                values.add(String.valueOf(VARCHAR.getObjectValue(expression.evaluate(ROWS.getRegion(row, 1)), 0)));
            }
        }
        catch (ExpressionException e) {
            assertThat(e).hasMessageContaining("[");
        }
        return values.stream().findFirst();
    }
}
