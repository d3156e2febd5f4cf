package dev.silt.plugin.table;

import dev.silt.metadata.history.History;
import dev.silt.metadata.schema.DeltaTypes;
import dev.silt.metadata.schema.Micros;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableVersion;
import io.trino.spi.connector.PointerType;
import io.trino.spi.type.DateType;
import io.trino.spi.type.LongTimestamp;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.Type;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.DateTimeEncoding.unpackMillisUtc;

/**
 * Turns {@code FOR VERSION AS OF} and {@code FOR TIMESTAMP AS OF} into a version.
 */
public final class TimeTravel
{
    private TimeTravel() {}

    public static long version(ConnectorSession session, OpenTable table, ConnectorTableVersion version)
    {
        Type type = version.getVersionType();
        if (version.getPointerType() == PointerType.TEMPORAL) {
            return new History(table.store(), table.snapshot()).versionAt(instant(session, type, version.getVersion()));
        }
        if (!DeltaTypes.INTEGERS.contains(type)) {
            throw table.store().error(NOT_SUPPORTED, "a version must be a whole number, not " + type);
        }
        return (long) version.getVersion();
    }

    /**
     * A date or a timestamp of any kind, rounded down to the milliseconds that commit times have. One without a zone is in the session's.
     */
    public static Instant instant(ConnectorSession session, Type type, Object value)
    {
        ZoneId zone = session.getTimeZoneKey().getZoneId();
        Instant instant = switch (type) {
            case DateType _ -> LocalDate.ofEpochDay((long) value).atStartOfDay(zone).toInstant();
            case TimestampType _ -> Micros.toDateTime(value instanceof LongTimestamp precise ? precise.getEpochMicros() : (long) value).atZone(zone).toInstant();
            default -> Instant.ofEpochMilli(value instanceof LongTimestampWithTimeZone precise ? precise.getEpochMillis() : unpackMillisUtc((long) value));
        };
        return instant.truncatedTo(ChronoUnit.MILLIS);
    }
}
