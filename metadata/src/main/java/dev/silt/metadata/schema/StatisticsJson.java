package dev.silt.metadata.schema;

import com.fasterxml.jackson.core.JsonGenerator;
import io.airlift.slice.Slice;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.DateType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarcharType;

import java.io.IOException;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;

import static io.trino.spi.type.VarbinaryType.VARBINARY;
import static io.trino.spi.type.VariantType.VARIANT;
import static java.lang.Math.toIntExact;
import static java.util.Locale.ENGLISH;

/**
 * Writes the bounds of a file's statistics as Spark spells them.
 */
public final class StatisticsJson
{
    public static final String RECORD_COUNT = "numRecords";
    public static final String TIGHT_BOUNDS = "tightBounds";
    public static final String MIN_VALUES = "minValues";
    public static final String MAX_VALUES = "maxValues";
    public static final String NULL_COUNT = "nullCount";

    private static final DateTimeFormatter TIMESTAMP_TEXT = new DateTimeFormatterBuilder()
            .appendPattern("uuuu-MM-dd'T'HH:mm:ss")
            .appendFraction(ChronoField.MICRO_OF_SECOND, 3, 6, true)
            .toFormatter(ENGLISH);

    private StatisticsJson() {}

    public static boolean hasBounds(Type type)
    {
        return !(type instanceof RowType || type instanceof ArrayType || type instanceof MapType) && !type.equals(VARBINARY) && !type.equals(VARIANT);
    }

    public static void writeBound(JsonGenerator json, Type type, Object value)
            throws IOException
    {
        switch (type) {
            case BooleanType _ -> json.writeBoolean((boolean) value);
            case VarcharType _ -> json.writeString(((Slice) value).toStringUtf8());
            case RealType _ -> json.writeNumber(Float.intBitsToFloat(toIntExact((long) value)));
            case DoubleType _ -> json.writeNumber((double) value);
            case DecimalType decimal -> json.writeNumber(DecimalValues.toBigDecimal(decimal, value).toPlainString());
            case DateType _ -> json.writeString(LocalDate.ofEpochDay((long) value).toString());
            case TimestampType _ -> json.writeString(TIMESTAMP_TEXT.format(Micros.toDateTime((long) value)));
            case TimestampWithTimeZoneType _ -> json.writeString(TIMESTAMP_TEXT.format(Micros.toDateTime(Micros.ofNative(value))) + "Z");
            default -> json.writeNumber((long) value);
        }
    }
}
