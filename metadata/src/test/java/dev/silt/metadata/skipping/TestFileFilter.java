package dev.silt.metadata.skipping;

import dev.silt.metadata.TestingTable;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.index.FileChunk;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.PartitionValues;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.metadata.storage.TableStore;
import io.trino.filesystem.memory.MemoryFileSystem;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.DoubleType.DOUBLE;
import static org.assertj.core.api.Assertions.assertThat;

final class TestFileFilter
{
    private static final TableStore STORE = new TableStore(new MemoryFileSystem(), new TableRoot("memory:///t"));

    private enum Answer
    {
        NONE, SOME, ALL,
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            long          | 5                                | 9                                | 4                           | NONE
            long          | 5                                | 9                                | 9                           | SOME
            long          | 5                                | 5                                | 5                           | ALL
            long          | null                             | 9                                | -100                        | SOME
            long          | "five"                           | 9                                | 10                          | NONE
            long          | 5.5                              | {"a":[1,"}"]}                    | 1                           | SOME
            integer       | 5                                | 99999999999                      | 100                         | SOME
            timestamp     | "2024-01-01T00:00:00.000Z"       | "2024-01-01T00:00:00.123Z"       | 2024-01-01 00:00:00.123999  | SOME
            timestamp     | "2024-01-01T00:00:00.000Z"       | "2024-01-01T00:00:00.123Z"       | 2024-01-01 00:00:00.124     | NONE
            timestamp     | "2024-01-01T01:00:00.000+01:00"  | "2024-01-01T01:00:00.000+01:00"  | 2024-01-01 00:00:00         | SOME
            timestamp     | "1890-01-01T00:00:00.000+00:19"  | "1890-01-01T00:00:00.000+00:19"  | 1889-12-31 23:40:28         | SOME
            timestamp_ntz | "2024-01-01"                     | "2024-01-01 10:00:00"            | 2023-12-31 23:59:59         | NONE
            string        | "abc"                            | "abd"                            | abdzzz                      | SOME
            string        | "abc"                            | "abd"                            | abe                         | NONE
            string        | "a"                              | "ab\\ufffd"                      | ab😀                        | SOME
            string        | "a\\"b"                          | "a\\"c"                          | a!                          | NONE
            string        | "\\ue000"                        | "\\uffff"                        | 😀                          | NONE
            double        | 0.0                              | "Infinity"                       | 1e308                       | SOME
            double        | 0.0                              | NaN                              | 1e308                       | SOME
            double        | 0.0                              | 0.0                              | -0.0                        | SOME
            float         | 0.1                              | 0.10000000149011612              | 0.1                         | SOME
            decimal(5,2)  | 1.1000000000000001               | "1.10"                           | 1.10                        | ALL
            decimal(5,2)  | -1E+1                            | 1e999999999                      | -10.01                      | NONE
            decimal(38,0) | 1.2345678901234568e22            | 1.2345678901234568e22            | 12345678901234567890123     | SOME
            decimal(38,0) | -5                               | 99999999999999999999999          | -6                          | NONE
            date          | "0001-01-01"                     | "+10000-01-01"                   | 9999-12-31                  | SOME
            boolean       | false                            | false                            | true                        | NONE
            binary        | "a"                              | "a"                              | b                           | SOME
            """)
    void equality(String kind, String min, String max, String value, Answer expected)
    {
        Field field = Field.of("c", kind);
        String statistics = "{ \"numRecords\" : 2, \"other\":[{}], \"minValues\":{\"b\":\"}\",\"C\":%s},\"maxValues\":{\"c\":%s},\"nullCount\":{\"c\":0}}".formatted(min, max);
        assertThat(ask(field, statistics, Domain.singleValue(field.type(), PartitionValues.parse(STORE, field, value)))).isEqualTo(expected);
    }

    @Test
    void nulls()
    {
        Field field = Field.of("c", "long");
        String statistics = "{\"numRecords\":2,\"nullCount\":{\"c\":%s}}";
        Function<Domain, List<Answer>> answers = domain -> Stream.of("0", "1", "2", "null").map(nulls -> ask(field, statistics.formatted(nulls), domain)).toList();
        assertThat(answers.apply(Domain.onlyNull(BIGINT))).containsExactly(Answer.NONE, Answer.SOME, Answer.ALL, Answer.SOME);
        assertThat(answers.apply(Domain.notNull(BIGINT))).containsExactly(Answer.ALL, Answer.SOME, Answer.NONE, Answer.SOME);
        assertThat(answers.apply(Domain.singleValue(BIGINT, 1L))).containsExactly(Answer.SOME, Answer.SOME, Answer.NONE, Answer.SOME);
    }

    @Test
    void aFloatsBoundsCoverItsWidenedValue()
    {
        Field field = Field.of("c", "double").withMetadata("delta.typeChanges", Optional.of(ActionJson.parse("", "[{\"fromType\":\"float\",\"toType\":\"double\"}]")));
        assertThat(ask(field, "{\"minValues\":{\"c\":0.1},\"maxValues\":{\"c\":0.1}}", Domain.singleValue(DOUBLE, (double) 0.1f))).isEqualTo(Answer.SOME);
    }

    // After a few searches, a chunk's files are found through their order
    @ParameterizedTest
    @CsvSource({"long, %d", "string, '\"%03d\"'"})
    void manyFilesAnswerAsEachDoesAlone(String kind, String spelling)
    {
        Random random = new Random(1);
        Field field = Field.of("c", kind);
        IntFunction<String> bound = value -> random.nextInt(40) == 0 ? "null" : spelling.formatted(value);
        IntFunction<Object> key = value -> PartitionValues.parse(STORE, field, spelling.formatted(value).replace("\"", ""));
        for (int chunk = 0; chunk < 10; chunk++) {
            List<String> files = random.ints(30, 0, 100)
                    .mapToObj(low -> "{\"numRecords\":2,\"minValues\":{\"c\":%s},\"maxValues\":{\"c\":%s},\"nullCount\":{\"c\":%s}}"
                            .formatted(bound.apply(low), bound.apply(low + random.nextInt(8)), random.nextInt(9) / 4))
                    .toList();
            FileGroup live = new FileGroup(FileChunk.of(STORE.root(), files.stream().map(statistics -> TestingTable.addFile("f", statistics)).toList())).filter(position -> position != 3);
            for (int query = 0; query < 20; query++) {
                Object value = key.apply(random.nextInt(110));
                Range other = List.of(Range.lessThan(field.type(), value), Range.greaterThan(field.type(), value), Range.equal(field.type(), value)).get(random.nextInt(3));
                Domain domain = Domain.create(ValueSet.ofRanges(Range.equal(field.type(), key.apply(random.nextInt(110))), other), random.nextInt(5) == 0);

                assertThat(new FileFilter(TupleDomain.withColumnDomains(Map.of(new Column(field, Column.Role.DATA), domain))).mayMatch(STORE, live).positions())
                        .containsExactly(Arrays.stream(live.positions()).filter(position -> ask(field, files.get(position), domain) != Answer.NONE).toArray());
            }
        }
    }

    @Test
    void cutStatisticsSayNothing()
    {
        String statistics = "{\"numRecords\":2,\"minValues\":{\"c\":50},\"maxValues\":{\"c\":900},\"nullCount\":{\"c\":0}}";
        for (int length = 0; length < statistics.length(); length++) {
            assertThat(ask(Field.of("c", "long"), statistics.substring(0, length), Domain.singleValue(BIGINT, 1L))).isEqualTo(Answer.SOME);
        }
    }

    @ParameterizedTest
    @CsvSource({
            "timestamp, 2024-06-30 23:59:59.999999, 2024-06-30T23:59:59.999999Z",
            "timestamp, 2024-07-01T01:59:59+02:00, 2024-06-30T23:59:59.000000Z",
            "timestamp_ntz, 2024-06-30T10:00:00.5, 2024-06-30 10:00:00.500000",
            "date, 2024-6-3, 2024-06-03",
            "'decimal(5,2)', 1.5, 1.50",
            "double, -inf, -Infinity",
            "boolean, TRUE, true",
            "string, '', "})
    void partitionValuesInAnySpelling(String kind, String text, String canonical)
    {
        Field field = Field.of("c", kind);
        assertThat(PartitionValues.format(field.type(), PartitionValues.parse(STORE, field, text))).isEqualTo(canonical);
    }

    private static Answer ask(Field field, String statistics, Domain domain)
    {
        FileGroup file = new FileGroup(FileChunk.of(STORE.root(), List.of(TestingTable.addFile("f", statistics))));
        FileFilter filter = new FileFilter(TupleDomain.withColumnDomains(Map.of(new Column(field, Column.Role.DATA), domain)));
        return Answer.values()[filter.mayMatch(STORE, file).size() + filter.mustMatch(STORE, file).size()];
    }
}
