package dev.silt.metadata.convert;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import com.google.common.collect.ImmutableList;
import com.google.common.math.LongMath;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.parquet.ParquetFile;
import dev.silt.metadata.parquet.StoredField;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.DecimalValues;
import dev.silt.metadata.schema.DeltaTypes;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.Micros;
import dev.silt.metadata.schema.PortableBounds;
import dev.silt.metadata.schema.StatisticsJson;
import io.airlift.slice.Slices;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.metadata.ColumnChunkMetadata;
import io.trino.spi.type.DateType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarcharType;
import jakarta.annotation.Nullable;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;

import java.io.IOException;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_DAY;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_MILLISECOND;

/**
 * A file's Delta statistics from its Parquet footer. Whatever the footer does not state for sure is left out.
 */
final class FooterStatistics
{
    // Before this day, some writers count in another calendar or with other zone offsets
    private static final long FIRST_AGREED_DAY = LocalDate.of(1900, 1, 2).toEpochDay();

    private FooterStatistics() {}

    /**
     * @param leaves the table's columns that get statistics
     */
    static String of(ParquetFile file, List<Column> leaves)
            throws IOException
    {
        ObjectNode json = ActionJson.MAPPER.createObjectNode().put(StatisticsJson.RECORD_COUNT, file.rowCount());
        Map<List<String>, List<ColumnChunkMetadata>> chunks = new HashMap<>();
        for (BlockMetadata rowGroup : file.rowGroups()) {
            rowGroup.columns().forEach(chunk -> chunks.computeIfAbsent(ImmutableList.copyOf(chunk.getPath()), _ -> new ArrayList<>()).add(chunk));
        }
        for (Column leaf : leaves) {
            Optional<StoredField> stored = Optional.of(file.schema());
            for (String name : leaf.physicalPath()) {
                stored = stored.flatMap(parent -> parent.child(name));
            }
            List<ColumnChunkMetadata> own = stored.filter(field -> field.children().isEmpty() && !field.kind().equals(Field.VOID))
                    .map(field -> chunks.get(ImmutableList.copyOf(field.descriptor().getPath())))
                    .orElse(ImmutableList.of());
            if (!own.isEmpty() && own.stream().allMatch(chunk -> chunk.getStatistics() != null)) {
                add(json, leaf, own);
            }
        }
        return json.toString();
    }

    /**
     * Whether the footer shows a column to have one value in every row, as closely as bounds can.
     */
    static boolean holdsOnly(ParquetFile file, Column column, @Nullable Object value)
            throws IOException
    {
        ObjectNode expected = ActionJson.MAPPER.createObjectNode().put(StatisticsJson.RECORD_COUNT, file.rowCount());
        if (value != null) {
            put(expected, StatisticsJson.MIN_VALUES, column, column.type(), PortableBounds.of(column.type(), value, false).orElse(value));
            put(expected, StatisticsJson.MAX_VALUES, column, column.type(), PortableBounds.of(column.type(), value, true).orElse(value));
        }
        put(expected, StatisticsJson.NULL_COUNT, column, BIGINT, value == null ? file.rowCount() : 0L);
        return file.rowCount() == 0 || expected.toString().equals(of(file, ImmutableList.of(column)));
    }

    private static void add(ObjectNode json, Column leaf, List<ColumnChunkMetadata> chunks)
            throws IOException
    {
        List<ColumnChunkMetadata> withValues = chunks.stream().filter(chunk -> chunk.getStatistics().getNumNulls() != chunk.getValueCount()).toList();
        boolean needsBounds = !withValues.isEmpty() && StatisticsJson.hasBounds(leaf.type()) && !leaf.type().equals(BOOLEAN);
        // A null count says that the column's statistics are complete, and ANALYZE would not fill in the bounds
        if ((!needsBounds || addBounds(json, leaf, withValues)) && chunks.stream().allMatch(chunk -> chunk.getStatistics().isNumNullsSet())) {
            put(json, StatisticsJson.NULL_COUNT, leaf, BIGINT, chunks.stream().mapToLong(chunk -> chunk.getStatistics().getNumNulls()).sum());
        }
    }

    private static boolean addBounds(ObjectNode json, Column leaf, List<ColumnChunkMetadata> withValues)
            throws IOException
    {
        if (!withValues.stream().allMatch(chunk -> chunk.getStatistics().hasNonNullValue())) {
            return false;
        }
        Statistics<?> all = withValues.getFirst().getStatistics().copy();
        withValues.forEach(chunk -> all.mergeStatistics(chunk.getStatistics()));
        Type type = leaf.type();
        Optional<Object> min = toNative(type, all.type(), all.genericGetMin()).flatMap(value -> PortableBounds.of(type, value, false));
        Optional<Object> max = toNative(type, all.type(), all.genericGetMax()).flatMap(value -> PortableBounds.of(type, value, true));
        if (min.isEmpty() || max.isEmpty()) {
            return false;
        }
        put(json, StatisticsJson.MIN_VALUES, leaf, type, min.get());
        put(json, StatisticsJson.MAX_VALUES, leaf, type, max.get());
        return true;
    }

    // A footer's bounds for floating point leave NaN out, and those for INT96 have no agreed order
    private static Optional<Object> toNative(Type type, PrimitiveType stored, Object value)
    {
        return switch (type) {
            case VarcharType _ -> Optional.of(Slices.wrappedBuffer(((Binary) value).getBytes()));
            case DecimalType decimal -> {
                BigInteger unscaled = value instanceof Binary binary ? new BigInteger(binary.getBytes()) : BigInteger.valueOf(((Number) value).longValue());
                yield Optional.of(DecimalValues.toNative(decimal, new BigDecimal(unscaled, decimal.getScale()), RoundingMode.UNNECESSARY));
            }
            case DateType _ -> (int) value < FIRST_AGREED_DAY ? Optional.empty() : Optional.of((long) (int) value);
            case TimestampType _, TimestampWithTimeZoneType _ -> {
                if (!(stored.getLogicalTypeAnnotation() instanceof LogicalTypeAnnotation.TimestampLogicalTypeAnnotation timestamp)) {
                    yield Optional.empty();
                }
                long micros = LongMath.saturatedMultiply((long) value, timestamp.getUnit() == LogicalTypeAnnotation.TimeUnit.MILLIS ? MICROSECONDS_PER_MILLISECOND : 1);
                yield micros < FIRST_AGREED_DAY * MICROSECONDS_PER_DAY || micros > Long.MAX_VALUE / 8 ? Optional.empty() : Optional.of(Micros.toNative(type, micros));
            }
            default -> DeltaTypes.INTEGERS.contains(type) ? Optional.of(((Number) value).longValue()) : Optional.empty();
        };
    }

    private static void put(ObjectNode json, String statistic, Column leaf, Type type, Object value)
            throws IOException
    {
        ObjectNode parent = json.withObjectProperty(statistic);
        List<String> path = leaf.physicalPath();
        for (String name : path.subList(0, path.size() - 1)) {
            parent = parent.withObjectProperty(name);
        }
        StringWriter text = new StringWriter();
        try (JsonGenerator generator = ActionJson.MAPPER.createGenerator(text)) {
            StatisticsJson.writeBound(generator, type, value);
        }
        parent.putRawValue(path.getLast(), new RawValue(text.toString()));
    }
}
