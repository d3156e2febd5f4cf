package dev.silt.metadata;

import com.google.common.collect.Lists;
import dev.silt.metadata.action.DeletionVectorDescriptor;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.deletion.DeletionVectorWriter;
import dev.silt.metadata.deletion.DeletionVectors;
import dev.silt.metadata.expression.ExpressionException;
import dev.silt.metadata.expression.SparkExpression;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.SchemaJson;
import dev.silt.metadata.schema.TableSchema;
import dev.silt.metadata.skipping.FileFilter;
import dev.silt.metadata.snapshot.Snapshot;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.TypeUtils.writeNativeValue;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * The limits of docs/reading.md and docs/expressions.md, from both sides, in a JVM with a small heap.
 */
final class TestInputLimits
{
    private static final int MEBI = 1024 * 1024;

    @Test
    void inputsAtALimitAreReadAndThosePastItRefused(@TempDir Path folder)
            throws IOException, InterruptedException
    {
        assertThat(JavaProgram.run(folder, "-Xmx384m", "-XX:+UseG1GC", "-XX:TieredStopAtLevel=1", TestInputLimits.class.getName(), folder.toString())).containsExactly("done");
    }

    static void main(String[] arguments)
            throws IOException
    {
        TestingTable table = new TestingTable(Path.of(arguments[0], "table")).create();
        actions(table);
        schemas(table);
        statistics(table);
        vectors(table);
        expressions();
        System.out.println("done");
    }

    private static void actions(TestingTable table)
            throws IOException
    {
        String info = "{\"commitInfo\":{\"a\":";
        load(table, info, "[", 998, "]".repeat(998) + "}}");
        assertRefused(() -> load(table, info, "[", 100 * MEBI, ""), "nesting depth");
        load(table, info + "[", "{},", 499_997, "0]}}");
        assertRefused(() -> load(table, info + "[", "{},", 499_998, "0]}}"), "limit of 500000 values");
        assertRefused(() -> load(table, info + "[", "{},", 30 * MEBI, "0]}}"), "limit of 500000 values");
        load(table, info + "\"", "x", 64 * MEBI, "\"}}");
        assertRefused(() -> load(table, info + "\"", "x", 400 * MEBI, "\"}}"), "String value length");
        assertRefused(() -> load(table, info + "[", "\"" + "x".repeat(MEBI) + "\",", 400, "0]}}"), "limit of 83886080 characters");
        assertRefused(() -> load(table, info, "9", 10 * MEBI, "}}"), "Number value length");
        load(table, info + "0}}", "\r\n", 50 * MEBI, "");
    }

    private static void schemas(TestingTable table)
            throws IOException
    {
        String start = "{\"metaData\":{\"id\":\"x\",\"schemaString\":\"" + quoted("{\"type\":\"struct\",\"fields\":[{\"name\":\"c\",\"type\":");
        String array = quoted("{\"type\":\"array\",\"elementType\":");
        assertThat(load(table, start, array, 99, quoted("\"long\"") + "}".repeat(99) + "}]}\"}}").schema().columns().getFirst().type().getDisplayName()).startsWith("array(array(");
        assertRefused(() -> load(table, start, array, 100, quoted("\"long\"") + "}".repeat(100) + "}]}\"}}"), "limit of 100 levels");
        assertRefused(() -> load(table, start + "[", "{},", 10 * MEBI, "0]}]}\"}}"), "limit of 500000 values");
        // Each level could keep a copy of all that is inside it
        load(table, start + quoted("{\"type\":\"udt\",\"sqlType\":{\"type\":\"array\",\"elementType\":").repeat(49) + quoted("{\"type\":\"long\",\"a\":\""), "x", 10 * MEBI,
                quoted("\"}") + "}}".repeat(49) + "}]}\"}}");

        List<Field> columns = IntStream.range(0, 60_000).mapToObj(index -> Field.of("c" + index, "long")).toList();
        IntFunction<String> partitioned = count -> TestingTable.line(Metadata.create(SchemaJson.write(columns), Lists.transform(columns.subList(0, count), Field::name), Map.of()));
        assertThat(load(table, partitioned.apply(1000), "", 0, "").schema().dataColumns()).hasSize(59_000);
        assertRefused(() -> load(table, partitioned.apply(1001), "", 0, ""), "limit of 1000 partition columns");
    }

    private static void statistics(TestingTable table)
            throws IOException
    {
        String start = "{\"add\":{\"path\":\"f\",\"size\":1,\"stats\":\"" + quoted("{\"minValues\":{");
        for (String part : List.of("\"a\":0,\"b\":0,", "\"a\":" + "[".repeat(MEBI) + "]".repeat(MEBI) + ",")) {
            Snapshot snapshot = load(table, start, quoted(part), 30 * MEBI / part.length(), quoted("\"id\":5}}") + "\"}}");
            FileFilter filter = new FileFilter(TupleDomain.withColumnDomains(Map.of(snapshot.schema().columns().getFirst(), Domain.singleValue(BIGINT, 4L))));
            assertThat(snapshot.files(table.store(), filter).flatMap(FileGroup::dataFiles).toList()).isEmpty();
        }
    }

    private static void vectors(TestingTable table)
            throws IOException
    {
        DeletionVectorWriter writer = new DeletionVectorWriter(table.store(), _ -> {});
        DeletionVectorDescriptor vector = writer.add(RoaringBitmap.bitmapOfRange(0, Integer.MAX_VALUE));
        writer.flush();
        assertThat(DeletionVectors.read(table.store(), vector, "f").getLongCardinality()).isEqualTo(Integer.MAX_VALUE);

        // A large file, such as a data file, with a size in the log that is not its own
        Path large = table.folder().resolve("large");
        try (RandomAccessFile file = new RandomAccessFile(large.toFile(), "rw")) {
            file.setLength(Integer.MAX_VALUE);
        }
        for (int size : List.of(500 * MEBI, 2000 * MEBI)) {
            assertThatThrownBy(() -> DeletionVectors.read(table.store(), new DeletionVectorDescriptor("p", large.toString(), OptionalInt.of(1), size, 1), "f"))
                    .isInstanceOf(TrinoException.class)
                    .hasMessageContaining(large + " is corrupt");
        }
    }

    private static void expressions()
    {
        TableSchema schema = new TableSchema(List.of(Field.of("s", "string")), List.of(), ColumnMapping.NONE);
        Page row = new Page(writeNativeValue(VARCHAR, utf8Slice("a".repeat(MEBI))));
        Consumer<String> evaluate = text -> assertThat(BOOLEAN.getBoolean(SparkExpression.predicate(schema, text).evaluate(row), 0)).isTrue();
        evaluate.accept("length(lpad('', 16777216)) = 16777216");
        evaluate.accept("length(concat(s" + ",s".repeat(15) + ")) = 16777216");
        for (String many : List.of("concat(s" + ",s".repeat(40_000), "concat_ws(s" + ",''".repeat(30_000), "array(s" + ",lpad(s,16000000)".repeat(5000), "array(s" + ",upper(s)".repeat(5000),
                "regexp_replace(s, '.+', '" + "$0".repeat(40_000) + "'")) {
            assertThatThrownBy(() -> evaluate.accept(many + ") IS NULL")).isInstanceOf(ExpressionException.class).hasMessageContaining("would grow past");
        }
        assertThatThrownBy(() -> evaluate.accept("contains(s, lpad('b', 500000, 'a'))")).hasMessageEndingWith("takes too many steps");
    }

    private static String quoted(String json)
    {
        return json.replace("\"", "\\\"");
    }

    /**
     * The table with a second commit that has a part many times.
     */
    private static Snapshot load(TestingTable table, String start, String part, int times, String end)
            throws IOException
    {
        int batch = Math.max(MEBI / (part.length() + 1), 1);
        try (Writer writer = Files.newBufferedWriter(table.file(LogFile.prefix(1) + ".json"))) {
            writer.write(start);
            for (int left = times; left > 0; left -= batch) {
                writer.write(part.repeat(Math.min(left, batch)));
            }
            writer.write(end);
        }
        return TestingTable.newCache().latest(table.store());
    }

    private static void assertRefused(ThrowableAssert.ThrowingCallable load, String reason)
    {
        assertThatThrownBy(load).isInstanceOf(TrinoException.class).hasMessageContainingAll("Delta table example", LogFile.prefix(1) + ".json", reason);
    }
}
