package dev.silt.metadata.expression;

import com.google.common.base.Strings;
import dev.silt.metadata.schema.Micros;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static com.google.common.base.Strings.nullToEmpty;
import static io.trino.spi.type.Timestamps.NANOSECONDS_PER_MICROSECOND;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNullElse;

/**
 * Dates and timestamps as Spark reads and prints them.
 */
final class TimeTexts
{
    private static final Pattern DATE_TEXT = Pattern.compile("([+-]?\\d{4,7})(?:-(\\d\\d?)(?:-(\\d\\d?)(?:[ T](.*))?)?)?", Pattern.DOTALL);
    private static final Pattern TIME_TEXT = Pattern.compile("(\\d\\d?)(?::(\\d\\d?)(?::(\\d\\d?)(?:\\.(\\d*+))?(.*))?)?");
    private static final Pattern PATTERN_PART = Pattern.compile("'[^']*'|([A-Za-z])\\1*|[^A-Za-z']");
    private static final Pattern SUPPORTED_PART = Pattern.compile("y{1,4}|M{1,4}|d{1,2}|D{1,3}|E{1,4}|Q{1,2}|H{1,2}|h{1,2}|m{1,2}|s{1,2}|S{1,6}|a|'.*'|[^A-Za-z'\\[\\]{}#]");
    private static final DateTimeFormatter TIMESTAMP_TEXT = new DateTimeFormatterBuilder()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .appendPattern(" HH:mm:ss")
            .appendFraction(ChronoField.NANO_OF_SECOND, 0, 6, true)
            .toFormatter(ENGLISH);

    private TimeTexts() {}

    static String format(long micros)
    {
        return TIMESTAMP_TEXT.format(Micros.toDateTime(micros));
    }

    static LocalDate parseDate(String text)
    {
        return date(match(DATE_TEXT, text));
    }

    static ZonedDateTime parseTimestamp(String text, ZoneId defaultZone)
    {
        Matcher date = match(DATE_TEXT, text);
        Matcher time = match(TIME_TEXT, requireNonNullElse(date.group(4), "0"));
        int micros = Integer.parseInt(Strings.padEnd(nullToEmpty(time.group(4)), 6, '0').substring(0, 6));
        String zone = nullToEmpty(time.group(5)).trim().replaceFirst("([+-])(\\d):", "$10$2:");
        return date(date)
                .atTime(number(time, 1, 0), number(time, 2, 0), number(time, 3, 0), micros * NANOSECONDS_PER_MICROSECOND)
                .atZone(zone.isEmpty() ? defaultZone : ZoneId.of(zone, ZoneId.SHORT_IDS));
    }

    /**
     * The pattern letters on which Spark and Java agree.
     */
    static DateTimeFormatter formatter(String pattern)
    {
        String translated = PATTERN_PART.matcher(pattern).replaceAll(part -> {
            if (!SUPPORTED_PART.matcher(part.group()).matches()) {
                throw new ExpressionException("%s is not supported in a date pattern".formatted(Values.shorten(part.group())));
            }
            // Spark's year has no era
            return Matcher.quoteReplacement(part.group().startsWith("y") ? part.group().replace('y', 'u') : part.group());
        });
        return new DateTimeFormatterBuilder().parseCaseInsensitive().appendPattern(translated).toFormatter(Locale.US).withResolverStyle(ResolverStyle.STRICT);
    }

    static LocalDateTime parse(DateTimeFormatter formatter, String text)
    {
        TemporalAccessor parsed = formatter.parse(text);
        LocalDate date = parsed.query(TemporalQueries.localDate());
        if (date == null) {
            date = LocalDate.of(field(parsed, ChronoField.YEAR, 1970), field(parsed, ChronoField.MONTH_OF_YEAR, 1), field(parsed, ChronoField.DAY_OF_MONTH, 1));
        }
        LocalTime time = parsed.query(TemporalQueries.localTime());
        if (time == null) {
            int hour = field(parsed, ChronoField.HOUR_OF_DAY, field(parsed, ChronoField.HOUR_OF_AMPM, 0) + 12 * field(parsed, ChronoField.AMPM_OF_DAY, 0));
            time = LocalTime.of(hour, field(parsed, ChronoField.MINUTE_OF_HOUR, 0), field(parsed, ChronoField.SECOND_OF_MINUTE, 0), field(parsed, ChronoField.NANO_OF_SECOND, 0));
        }
        return date.atTime(time);
    }

    private static int field(TemporalAccessor parsed, ChronoField field, int whenAbsent)
    {
        return parsed.isSupported(field) ? parsed.get(field) : whenAbsent;
    }

    private static LocalDate date(Matcher date)
    {
        return LocalDate.of(number(date, 1, 0), number(date, 2, 1), number(date, 3, 1));
    }

    private static int number(Matcher matcher, int group, int whenAbsent)
    {
        return matcher.group(group) == null ? whenAbsent : Integer.parseInt(matcher.group(group));
    }

    private static Matcher match(Pattern pattern, String text)
    {
        Matcher matcher = pattern.matcher(text);
        if (!matcher.matches()) {
            throw new DateTimeException("Not a date or a timestamp");
        }
        return matcher;
    }
}
