package dev.silt.metadata.schema;

import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.Type;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.format.SignStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;

import static io.trino.spi.type.TimeZoneKey.UTC_KEY;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_MILLISECOND;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_SECOND;
import static io.trino.spi.type.Timestamps.NANOSECONDS_PER_MICROSECOND;
import static io.trino.spi.type.Timestamps.PICOSECONDS_PER_MICROSECOND;
import static java.lang.Math.addExact;
import static java.lang.Math.floorDiv;
import static java.lang.Math.floorMod;
import static java.lang.Math.multiplyExact;
import static java.lang.Math.toIntExact;
import static java.time.ZoneOffset.UTC;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNullElse;

/**
 * Timestamps as microseconds since the epoch, which is how Delta holds both kinds.
 */
public final class Micros
{
    private static final DateTimeFormatter DATE_TEXT = new DateTimeFormatterBuilder()
            .parseLenient()
            .appendValue(ChronoField.YEAR, 4, 9, SignStyle.EXCEEDS_PAD)
            .appendPattern("-M-d")
            .toFormatter(ENGLISH)
            .withResolverStyle(ResolverStyle.STRICT);
    private static final DateTimeFormatter TIMESTAMP_TEXT = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DATE_TEXT)
            .parseStrict()
            .optionalStart()
            .appendPattern("['T'][ ]")
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .optionalStart()
            .parseLenient()
            .appendOffset("+HH", "Z")
            .toFormatter(ENGLISH)
            .withResolverStyle(ResolverStyle.STRICT);

    private Micros() {}

    public static long of(LongTimestampWithTimeZone value)
    {
        return value.getEpochMillis() * MICROSECONDS_PER_MILLISECOND + value.getPicosOfMilli() / PICOSECONDS_PER_MICROSECOND;
    }

    /**
     * From the native value of either timestamp type.
     */
    public static long ofNative(Object value)
    {
        return value instanceof LongTimestampWithTimeZone zoned ? of(zoned) : (long) value;
    }

    public static Object toNative(Type type, long micros)
    {
        if (type instanceof TimestampType) {
            return micros;
        }
        return LongTimestampWithTimeZone.fromEpochMillisAndFraction(
                floorDiv(micros, MICROSECONDS_PER_MILLISECOND),
                floorMod(micros, MICROSECONDS_PER_MILLISECOND) * PICOSECONDS_PER_MICROSECOND,
                UTC_KEY);
    }

    /**
     * Trino keeps 12 bits of such a timestamp for its zone, which leaves about 71,000 years each way.
     */
    public static boolean fitsWithZone(long millis)
    {
        return millis << 12 >> 12 == millis;
    }

    public static long of(OffsetDateTime time)
    {
        return addExact(multiplyExact(time.toEpochSecond(), MICROSECONDS_PER_SECOND), time.getNano() / NANOSECONDS_PER_MICROSECOND);
    }

    public static LocalDateTime toDateTime(long micros)
    {
        return LocalDateTime.ofEpochSecond(floorDiv(micros, MICROSECONDS_PER_SECOND), floorMod(micros, MICROSECONDS_PER_SECOND) * NANOSECONDS_PER_MICROSECOND, UTC);
    }

    public static long parseDate(String text)
    {
        return toIntExact(LocalDate.parse(text, DATE_TEXT).toEpochDay());
    }

    /**
     * Takes a space or a T before the time. No time means midnight, and no offset means UTC.
     */
    public static OffsetDateTime parseTimestamp(String text)
    {
        TemporalAccessor parsed = TIMESTAMP_TEXT.parse(text);
        return OffsetDateTime.of(
                LocalDate.from(parsed),
                requireNonNullElse(parsed.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT),
                requireNonNullElse(parsed.query(TemporalQueries.offset()), UTC));
    }
}
