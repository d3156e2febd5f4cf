package dev.silt.metadata.schema;

import com.google.common.base.Utf8;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceUtf8;
import io.trino.spi.type.DateType;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarcharType;

import java.time.LocalDate;
import java.util.Optional;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_DAY;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_MILLISECOND;
import static java.lang.Math.floorDiv;
import static java.lang.Math.toIntExact;

/**
 * Widens a file's least or greatest value to a bound that every Delta reader takes the right way.
 */
public final class PortableBounds
{
    private static final int MAX_STRING_CODE_POINTS = 32;
    private static final int TIE_BREAKER = Character.MAX_CODE_POINT;
    // Other readers cannot parse a year that has more than four digits, or a sign
    private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
    private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

    private PortableBounds() {}

    /**
     * Empty if there is none.
     */
    public static Optional<Object> of(Type type, Object value, boolean upper)
    {
        return switch (type) {
            case VarcharType _ -> cut((Slice) value, upper);
            case DoubleType _ -> Optional.of(value).filter(_ -> Double.isFinite((double) value));
            case RealType _ -> Optional.of(value).filter(_ -> Float.isFinite(Float.intBitsToFloat(toIntExact((long) value))));
            case DateType _ -> Optional.of(value).filter(_ -> isPrintable((long) value));
            case TimestampType _, TimestampWithTimeZoneType _ -> {
                long micros = Micros.ofNative(value);
                long rounded = (upper ? Math.ceilDiv(micros, MICROSECONDS_PER_MILLISECOND) : floorDiv(micros, MICROSECONDS_PER_MILLISECOND)) * MICROSECONDS_PER_MILLISECOND;
                yield Optional.of(Micros.toNative(type, rounded)).filter(_ -> isPrintable(floorDiv(rounded, MICROSECONDS_PER_DAY)));
            }
            default -> Optional.of(value);
        };
    }

    private static Optional<Object> cut(Slice value, boolean upper)
    {
        if (!Utf8.isWellFormed(value.getBytes())) {
            return Optional.empty();
        }
        int end = SliceUtf8.offsetOfCodePoint(value, MAX_STRING_CODE_POINTS);
        if (end < 0) {
            return Optional.of(value);
        }
        Slice prefix = value.slice(0, end);
        if (!upper) {
            return Optional.of(prefix);
        }
        // A cut maximum must still sort above the value
        return SliceUtf8.getCodePointAt(value, end) == TIE_BREAKER ? Optional.empty() : Optional.of(utf8Slice(prefix.toStringUtf8() + Character.toString(TIE_BREAKER)));
    }

    private static boolean isPrintable(long day)
    {
        return day >= FIRST_DAY && day <= LAST_DAY;
    }
}
