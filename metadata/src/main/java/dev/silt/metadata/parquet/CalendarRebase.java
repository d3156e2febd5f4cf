package dev.silt.metadata.parquet;

import dev.silt.metadata.schema.Micros;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.Map;
import java.util.TimeZone;

import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_DAY;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_MILLISECOND;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_SECOND;
import static io.trino.spi.type.Timestamps.MILLISECONDS_PER_DAY;
import static java.lang.Math.floorDiv;
import static java.lang.Math.floorMod;
import static java.time.ZoneOffset.UTC;
import static java.util.Locale.ENGLISH;

/**
 * Spark 2, and later ones in legacy mode, count old dates in the Julian calendar. Such a value keeps its year, month and day.
 *
 * @param fileMetadata the key-value pairs of the footer, where Spark says what it did
 */
record CalendarRebase(Map<String, String> fileMetadata)
{
    private static final long FIRST_GREGORIAN_DAY = LocalDate.of(1582, 10, 15).toEpochDay();
    // The old and the new time libraries also disagree on zone offsets before 1900
    private static final long FIRST_AGREED_MICROS = LocalDate.of(1900, 1, 2).toEpochDay() * MICROSECONDS_PER_DAY;

    boolean applies(StoredField field)
    {
        String version = fileMetadata.get("org.apache.spark.version");
        if (version == null || !(field.kind().equals("date") || field.kind().equals("timestamp"))) {
            return false;
        }
        if (field.descriptor().getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.INT96) {
            return version.matches("([012]|3\\.0)\\..*") || fileMetadata.containsKey("org.apache.spark.legacyINT96");
        }
        return version.matches("[012]\\..*") || fileMetadata.containsKey("org.apache.spark.legacyDateTime");
    }

    static long days(long days)
    {
        return days >= FIRST_GREGORIAN_DAY ? days : julianFields(days * MILLISECONDS_PER_DAY, UTC).toLocalDate().toEpochDay();
    }

    long micros(long micros)
    {
        if (micros >= FIRST_AGREED_MICROS) {
            return micros;
        }
        ZoneId zone = ZoneId.of(fileMetadata.getOrDefault("org.apache.spark.timeZone", "UTC"), ZoneId.SHORT_IDS);
        LocalDateTime local = julianFields(floorDiv(micros, MICROSECONDS_PER_MILLISECOND), zone);
        return Micros.of(local.atZone(zone).withLaterOffsetAtOverlap().toOffsetDateTime()) + floorMod(micros, MICROSECONDS_PER_SECOND);
    }

    private static LocalDateTime julianFields(long millis, ZoneId zone)
    {
        Calendar calendar = new GregorianCalendar(TimeZone.getTimeZone(zone), ENGLISH);
        calendar.setTimeInMillis(millis);
        int year = calendar.get(Calendar.ERA) == GregorianCalendar.BC ? 1 - calendar.get(Calendar.YEAR) : calendar.get(Calendar.YEAR);
        // Counted from the first of the month, since a Julian leap day may not exist in the other calendar
        return LocalDate.of(year, calendar.get(Calendar.MONTH) + 1, 1)
                .plusDays(calendar.get(Calendar.DAY_OF_MONTH) - 1)
                .atTime(calendar.get(Calendar.HOUR_OF_DAY), calendar.get(Calendar.MINUTE), calendar.get(Calendar.SECOND));
    }
}
