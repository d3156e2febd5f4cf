package dev.silt.metadata.expression;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.FieldKeys;
import dev.silt.metadata.schema.Micros;
import dev.silt.metadata.schema.TableSchema;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.Type;
import org.junit.jupiter.api.Test;

import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.DateType.DATE;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.TimestampType.TIMESTAMP_MICROS;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MICROS;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_DAY;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;

final class TestGeneratedFilters
{
    private static final List<ZoneId> ZONES = Stream.of("UTC", "+18:00", "-18:00", "Pacific/Apia", "America/Sao_Paulo", "Asia/Kathmandu").map(ZoneId::of).toList();

    /**
     * What a writer computes from the time on its own clock.
     */
    private record Generator(String text, String kind, Function<ZonedDateTime, Object> value) {}

    private static final List<Generator> GENERATORS = ImmutableList.of(
            new Generator("CAST(source AS DATE)", "date", time -> time.toLocalDate().toEpochDay()),
            new Generator("YEAR(source)", "integer", time -> (long) time.getYear()),
            new Generator("month(to_date(source))", "integer", time -> (long) time.getMonthValue()),
            new Generator("day(source)", "integer", time -> (long) time.getDayOfMonth()),
            new Generator("hour(source)", "integer", time -> (long) time.getHour()),
            new Generator("date_format(source, 'yyyy-MM-dd-HH')", "string", time -> utf8Slice(DateTimeFormatter.ofPattern("uuuu-MM-dd-HH").format(time))),
            new Generator("date_format(source, 'dd/MM')", "string", time -> utf8Slice(DateTimeFormatter.ofPattern("dd/MM").format(time))),
            new Generator("trunc(source, 'MM')", "date", time -> time.toLocalDate().withDayOfMonth(1).toEpochDay()),
            new Generator("date_trunc('DAY', source)", "timestamp", time -> Micros.toNative(TIMESTAMP_TZ_MICROS, Micros.of(time.truncatedTo(ChronoUnit.DAYS).toOffsetDateTime()))));

    @Test
    void testNoRowIsLostInAnyZone()
    {
        Random random = new Random(1);
        List<Long> centers = Stream.of("2011-12-30", "2024-01-01", "2018-11-04", "9999-12-31", "0000-01-01").map(text -> Micros.of(Micros.parseTimestamp(text))).toList();
        for (int round = 0; round < 3000; round++) {
            Generator generator = GENERATORS.get(random.nextInt(GENERATORS.size()));
            long micros = centers.get(random.nextInt(centers.size())) + random.nextLong(-2 * MICROSECONDS_PER_DAY, 2 * MICROSECONDS_PER_DAY);
            Type type = TIMESTAMP_TZ_MICROS;
            Object low = Micros.toNative(type, micros - (1L << random.nextInt(45)));
            Object high = Micros.toNative(type, micros + (1L << random.nextInt(45)));
            Range range = ImmutableList.of(Range.range(type, low, false, high, false), Range.greaterThan(type, low), Range.lessThan(type, high), Range.equal(type, Micros.toNative(type, micros)))
                    .get(random.nextInt(4));
            Domain derived = derive("timestamp", generator.text(), generator.kind(), range);
            for (ZoneId zone : ZONES) {
                assertThat(derived.includesNullableValue(generator.value().apply(Micros.toDateTime(micros).atZone(UTC).withZoneSameInstant(zone))))
                        .as("%s of %s in %s, filtered by %s", generator.text(), micros, zone, range)
                        .isTrue();
            }
        }
    }

    @Test
    void testTimesNarrow()
    {
        long noon = Micros.of(Micros.parseTimestamp("2024-03-10 12:00:00"));
        long day = Micros.parseDate("2024-03-10");
        Range zoned = Range.equal(TIMESTAMP_TZ_MICROS, Micros.toNative(TIMESTAMP_TZ_MICROS, noon));
        assertThat(derive("timestamp", "CAST(source AS DATE)", "date", zoned)).isEqualTo(domain(Range.range(DATE, day - 1, true, day + 1, true)));
        assertThat(derive("timestamp", "day(source)", "integer", zoned)).isEqualTo(Domain.multipleValues(INTEGER, ImmutableList.of(9L, 10L, 11L)));
        assertThat(derive("timestamp", "date_format(source, 'yyyy-MM')", "string", zoned)).isEqualTo(Domain.singleValue(VARCHAR, utf8Slice("2024-03")));
        assertThat(derive("timestamp_ntz", "hour(source)", "integer", Range.equal(TIMESTAMP_MICROS, noon))).isEqualTo(Domain.singleValue(INTEGER, 12L));
        assertThat(derive("date", "year(source)", "integer", Range.lessThan(DATE, Micros.parseDate("2024-01-01")))).isEqualTo(domain(Range.lessThanOrEqual(INTEGER, 2023L)));
    }

    @Test
    void testPrefixesAndCopies()
    {
        Range above = Range.greaterThan(VARCHAR, utf8Slice("éclair"));
        assertThat(derive("string", "substring(source, 1, 2)", "string", above)).isEqualTo(domain(Range.greaterThanOrEqual(VARCHAR, utf8Slice("éc"))));
        assertThat(derive("string", "substring(source, 2, 2)", "string", above).isAll()).isTrue();
        assertThat(derive("string", "substring(source, 0, 2)", "string", Range.lessThan(VARCHAR, utf8Slice("b"))).isNullAllowed()).isTrue();
        assertThat(derive("long", "source", "long", Range.equal(BIGINT, 5L))).isEqualTo(Domain.singleValue(BIGINT, 5L));
        assertThat(derive("long", "source % 2", "long", Range.equal(BIGINT, 5L)).isAll()).isTrue();
        assertThat(derive("long", "unknown(source", "long", Range.equal(BIGINT, 5L)).isAll()).isTrue();
    }

    @Test
    void testNulls()
    {
        assertThat(derive("date", "year(source)", "integer", Domain.onlyNull(DATE))).isEqualTo(Domain.onlyNull(INTEGER));
        assertThat(derive("date", "month(source)", "integer", Domain.notNull(DATE))).isEqualTo(Domain.notNull(INTEGER));
    }

    private static Domain domain(Range range)
    {
        return Domain.create(ValueSet.ofRanges(range), false);
    }

    private static Domain derive(String sourceKind, String text, String kind, Range range)
    {
        return derive(sourceKind, text, kind, domain(range));
    }

    private static Domain derive(String sourceKind, String text, String kind, Domain filter)
    {
        Field generated = Field.of("part", kind).withMetadata(FieldKeys.GENERATION, Optional.of(TextNode.valueOf(text)));
        TableSchema schema = new TableSchema(ImmutableList.of(Field.of("source", sourceKind), generated), ImmutableList.of("part"), ColumnMapping.NONE);
        return GeneratedFilters.derive(schema, TupleDomain.withColumnDomains(ImmutableMap.of(schema.columns().getFirst(), filter))).getDomain(schema.columns().getLast(), generated.type());
    }
}
