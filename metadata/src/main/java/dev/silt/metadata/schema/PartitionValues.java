package dev.silt.metadata.schema;

import com.google.common.base.Ascii;
import com.google.common.base.Utf8;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.storage.TableStore;
import io.airlift.slice.Slice;
import io.trino.spi.TrinoException;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.DateType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.SmallintType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.TinyintType;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarbinaryType;
import io.trino.spi.type.VarcharType;
import jakarta.annotation.Nullable;

import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Map;
import java.util.function.Supplier;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Strings.emptyToNull;
import static com.google.common.base.Strings.isNullOrEmpty;
import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_TABLE;
import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.lang.Math.toIntExact;
import static java.util.Locale.ENGLISH;

/**
 * Partition values as the log spells them.
 */
public final class PartitionValues
{
    private static final DateTimeFormatter ZONED_TEXT = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'", ENGLISH);
    private static final DateTimeFormatter LOCAL_TEXT = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", ENGLISH);
    private static final int MAX_QUOTED_LENGTH = 200;

    private PartitionValues() {}

    @Nullable
    public static String find(Map<String, String> values, Field column)
    {
        for (Map.Entry<String, String> entry : values.entrySet()) {
            if (entry.getKey().equalsIgnoreCase(column.physicalName())) {
                return entry.getValue();
            }
        }
        return null;
    }

    @Nullable
    public static Object parse(TableStore store, Field column, @Nullable String text)
    {
        return parse(store, column, text, () -> "");
    }

    @Nullable
    public static Object parse(TableStore store, Field column, DataFile file)
    {
        return parse(store, column, find(file.partitionValues(), column), () -> ", in the log entry of file " + file.path());
    }

    @Nullable
    private static Object parse(TableStore store, Field column, @Nullable String text, Supplier<String> place)
    {
        if (isNullOrEmpty(text) || column.is(Field.VOID)) {
            return null;
        }
        try {
            return parse(column.type(), text);
        }
        catch (IllegalArgumentException | ArithmeticException | DateTimeException _) {
            String problem = "partition value '%s' of column %s is not a valid %s".formatted(Ascii.truncate(text, MAX_QUOTED_LENGTH, "..."), column.name(), column.type());
            throw store.error(DELTA_LAKE_INVALID_TABLE, problem + place.get());
        }
    }

    /**
     * Null for an empty string too, since the protocol cannot tell the two apart.
     */
    @Nullable
    public static String format(Type type, @Nullable Object value)
    {
        if (value == null) {
            return null;
        }
        return switch (type) {
            case VarcharType _ -> emptyToNull(((Slice) value).toStringUtf8());
            case VarbinaryType _ -> {
                if (!Utf8.isWellFormed(((Slice) value).getBytes())) {
                    throw new TrinoException(NOT_SUPPORTED, "The Delta log holds partition values as text, so a binary one must be valid UTF-8");
                }
                yield format(VARCHAR, value);
            }
            case RealType _ -> Float.toString(Float.intBitsToFloat(toIntExact((long) value)));
            case DecimalType decimal -> DecimalValues.toBigDecimal(decimal, value).toPlainString();
            case DateType _ -> LocalDate.ofEpochDay((long) value).toString();
            case TimestampType _ -> LOCAL_TEXT.format(Micros.toDateTime((long) value));
            case TimestampWithTimeZoneType _ -> ZONED_TEXT.format(Micros.toDateTime(Micros.ofNative(value)));
            default -> value.toString();
        };
    }

    private static Object parse(Type type, String text)
    {
        String trimmed = text.strip();
        return switch (type) {
            case VarcharType _, VarbinaryType _ -> utf8Slice(text);
            case BooleanType _ -> {
                checkArgument(trimmed.equalsIgnoreCase("true") || trimmed.equalsIgnoreCase("false"));
                yield Boolean.parseBoolean(trimmed);
            }
            case TinyintType _ -> (long) Byte.parseByte(trimmed);
            case SmallintType _ -> (long) Short.parseShort(trimmed);
            case IntegerType _ -> (long) Integer.parseInt(trimmed);
            case BigintType _ -> Long.parseLong(trimmed);
            case RealType _ -> (long) Float.floatToRawIntBits(Float.parseFloat(javaSpelling(trimmed)));
            case DoubleType _ -> Double.parseDouble(javaSpelling(trimmed));
            case DecimalType decimal -> DecimalValues.toNative(decimal, DecimalValues.parse(trimmed), RoundingMode.HALF_UP);
            case DateType _ -> Micros.parseDate(trimmed);
            default -> {
                OffsetDateTime time = Micros.parseTimestamp(trimmed);
                checkArgument(type instanceof TimestampType || Micros.fitsWithZone(time.toInstant().toEpochMilli()));
                yield Micros.toNative(type, Micros.of(time));
            }
        };
    }

    private static String javaSpelling(String number)
    {
        return switch (number.toLowerCase(ENGLISH)) {
            case "inf", "+inf", "infinity" -> "Infinity";
            case "-inf", "-infinity" -> "-Infinity";
            case "nan" -> "NaN";
            default -> number;
        };
    }
}
