package dev.silt.metadata.expression;

import dev.silt.metadata.schema.Micros;
import io.airlift.slice.Slice;

import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAdjusters;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;

import static dev.silt.metadata.expression.ValueType.DATE;
import static dev.silt.metadata.expression.ValueType.INT;
import static dev.silt.metadata.expression.ValueType.LONG;
import static dev.silt.metadata.expression.ValueType.STRING;
import static dev.silt.metadata.expression.ValueType.TIMESTAMP;
import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_MILLISECOND;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_SECOND;
import static java.lang.Math.floorDiv;
import static java.lang.Math.multiplyExact;
import static java.time.ZoneOffset.UTC;
import static java.util.Locale.ENGLISH;

/**
 * Functions of dates and timestamps, in UTC.
 */
final class TimeFunctions
{
    record Interval(int amount, ChronoUnit unit) {}

    private TimeFunctions() {}

    static void addTo(FunctionTable table)
    {
        datePart(table, "year", LocalDate::getYear);
        datePart(table, "quarter", date -> date.get(IsoFields.QUARTER_OF_YEAR));
        datePart(table, "month", LocalDate::getMonthValue);
        datePart(table, "weekofyear", date -> date.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR));
        datePart(table, "day,dayofmonth", LocalDate::getDayOfMonth);
        datePart(table, "dayofyear", LocalDate::getDayOfYear);
        datePart(table, "dayofweek", date -> date.getDayOfWeek().getValue() % 7 + 1);
        datePart(table, "weekday", date -> date.getDayOfWeek().getValue() - 1);
        table.add("hour", INT, List.of(TIMESTAMP), values -> (long) values.time(0).getHour());
        table.add("minute", INT, List.of(TIMESTAMP), values -> (long) values.time(0).getMinute());
        table.add("second", INT, List.of(TIMESTAMP), values -> (long) values.time(0).getSecond());
        table.add("date_add,dateadd", DATE, List.of(DATE, INT), values -> days(values.date(0).plusDays(values.whole(1))));
        table.add("date_sub", DATE, List.of(DATE, INT), values -> days(values.date(0).minusDays(values.whole(1))));
        table.add("add_months", DATE, List.of(DATE, INT), values -> days(values.date(0).plusMonths(values.whole(1))));
        table.add("datediff,date_diff", INT, List.of(DATE, DATE), values -> Casts.fit(INT, values.whole(0) - values.whole(1)));
        table.add("last_day", DATE, List.of(DATE), values -> days(values.date(0).with(TemporalAdjusters.lastDayOfMonth())));
        table.add("make_date", DATE, List.of(INT, INT, INT), values -> days(LocalDate.of((int) values.whole(0), (int) values.whole(1), (int) values.whole(2))));
        table.add("unix_date", INT, List.of(DATE), values -> values.get(0));
        table.add("unix_seconds", LONG, List.of(TIMESTAMP), values -> floorDiv(values.whole(0), MICROSECONDS_PER_SECOND));
        table.add("unix_millis", LONG, List.of(TIMESTAMP), values -> floorDiv(values.whole(0), MICROSECONDS_PER_MILLISECOND));
        table.add("unix_micros", LONG, List.of(TIMESTAMP), values -> values.get(0));
        table.add("timestamp_millis", TIMESTAMP, List.of(LONG), values -> multiplyExact(values.whole(0), MICROSECONDS_PER_MILLISECOND));
        table.add("timestamp_micros", TIMESTAMP, List.of(LONG), values -> values.get(0));
        table.add("from_unixtime", 1, 2, arguments -> {
            Term time = arguments.getFirst().coerce(LONG).cast(TIMESTAMP);
            return format(time, arguments.size() == 2 ? arguments.getLast().constantText() : "yyyy-MM-dd HH:mm:ss");
        });
        table.add("date_format", 2, 2, arguments -> format(arguments.getFirst().coerce(TIMESTAMP), arguments.getLast().constantText()));
        table.add("to_timestamp", 2, 2, TimeFunctions::parse);
        table.add("to_date", 2, 2, arguments -> parse(arguments).cast(DATE));
        table.add("date_trunc", 2, 2, arguments -> {
            String unit = arguments.getFirst().constantText().toLowerCase(ENGLISH);
            UnaryOperator<LocalDateTime> truncation = timeTruncation(unit);
            return arguments.getLast().coerce(TIMESTAMP).map(TIMESTAMP, value -> micros(truncation.apply(Micros.toDateTime((long) value))));
        });
        table.add("trunc", 2, 2, arguments -> {
            UnaryOperator<LocalDate> truncation = dateTruncation(arguments.getLast().constantText().toLowerCase(ENGLISH));
            return arguments.getFirst().coerce(DATE).map(DATE, value -> days(truncation.apply(LocalDate.ofEpochDay((long) value))));
        });
    }

    /**
     * The function that EXTRACT of a part stands for.
     */
    static String extractor(String part)
    {
        return switch (part) {
            case "year", "quarter", "month", "day", "dayofweek", "hour", "minute" -> part;
            case "week" -> "weekofyear";
            case "dow" -> "dayofweek";
            case "doy" -> "dayofyear";
            default -> throw new ExpressionException("EXTRACT of %s is not supported".formatted(Values.shorten(part)));
        };
    }

    /**
     * A date or a timestamp plus or minus an interval, or a date plus or minus days; empty for other types.
     */
    static Optional<Term> shift(Term time, Term amount, long sign)
    {
        if (time.type().equals(DATE) && amount.type().isIntegral() && !amount.type().equals(LONG)) {
            return Optional.of(FunctionTable.call(sign > 0 ? "date_add" : "date_sub", List.of(time, amount)));
        }
        if (!time.type().isTime() || !(amount.body() instanceof Term.Literal(Interval(int count, ChronoUnit unit)))) {
            return Optional.empty();
        }
        if (time.type().equals(DATE) && unit.isDateBased()) {
            return Optional.of(time.map(DATE, value -> days(LocalDate.ofEpochDay((long) value).plus(sign * count, unit))));
        }
        Term timestamp = time.type().equals(DATE) ? time.cast(TIMESTAMP) : time;
        return Optional.of(timestamp.map(timestamp.type(), value -> micros(Micros.toDateTime((long) value).plus(sign * count, unit))));
    }

    private static void datePart(FunctionTable table, String names, ToIntFunction<LocalDate> part)
    {
        table.add(names, INT, List.of(DATE), values -> (long) part.applyAsInt(values.date(0)));
    }

    private static Term format(Term time, String pattern)
    {
        DateTimeFormatter formatter = TimeTexts.formatter(pattern);
        return time.map(STRING, value -> utf8Slice(formatter.format(Micros.toDateTime((long) value))));
    }

    private static Term parse(List<Term> arguments)
    {
        Term value = arguments.getFirst();
        if (value.type().isTime()) {
            return value.cast(TIMESTAMP);
        }
        DateTimeFormatter formatter = TimeTexts.formatter(arguments.getLast().constantText());
        return value.coerce(STRING).map(TIMESTAMP, text -> micros(TimeTexts.parse(formatter, ((Slice) text).toStringUtf8())));
    }

    private static UnaryOperator<LocalDateTime> timeTruncation(String unit)
    {
        return switch (unit) {
            case "microsecond" -> time -> time;
            case "millisecond" -> time -> time.truncatedTo(ChronoUnit.MILLIS);
            case "second" -> time -> time.truncatedTo(ChronoUnit.SECONDS);
            case "minute" -> time -> time.truncatedTo(ChronoUnit.MINUTES);
            case "hour" -> time -> time.truncatedTo(ChronoUnit.HOURS);
            case "day", "dd" -> time -> time.truncatedTo(ChronoUnit.DAYS);
            default -> {
                UnaryOperator<LocalDate> truncation = dateTruncation(unit);
                yield time -> truncation.apply(time.toLocalDate()).atStartOfDay();
            }
        };
    }

    private static UnaryOperator<LocalDate> dateTruncation(String unit)
    {
        return switch (unit) {
            case "week" -> date -> date.with(DayOfWeek.MONDAY);
            case "month", "mon", "mm" -> date -> date.withDayOfMonth(1);
            case "quarter" -> date -> date.with(IsoFields.DAY_OF_QUARTER, 1);
            case "year", "yyyy", "yy" -> date -> date.withDayOfYear(1);
            default -> throw new ExpressionException("'%s' is not a unit to truncate to".formatted(Values.shorten(unit)));
        };
    }

    private static Object days(LocalDate date)
    {
        return Casts.fit(DATE, date.toEpochDay());
    }

    private static long micros(LocalDateTime time)
    {
        return Micros.of(time.atOffset(UTC));
    }
}
