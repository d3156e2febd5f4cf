package dev.silt.plugin.statistics;

import com.google.common.collect.ImmutableList;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.TableSchema;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.SqlTimestampWithTimeZone;
import jakarta.annotation.Nullable;

import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.trino.spi.session.PropertyMetadata.enumProperty;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * The properties of ANALYZE.
 *
 * @param columns those to count
 * @param restricted whether the statement named them
 */
public record AnalyzeOptions(List<Column> columns, boolean restricted, Optional<Instant> filesModifiedAfter, Mode mode)
{
    private static final String COLUMNS = "columns";
    private static final String FILES_MODIFIED_AFTER = "files_modified_after";
    private static final String MODE = "mode";

    public enum Mode
    {
        INCREMENTAL, FULL_REFRESH,
    }

    public static List<PropertyMetadata<?>> properties()
    {
        return ImmutableList.of(
                new PropertyMetadata<>(COLUMNS, "The columns to count, in place of all", new ArrayType(VARCHAR), List.class, null, false, List.class::cast, names -> names),
                new PropertyMetadata<>(
                        FILES_MODIFIED_AFTER,
                        "Count only the files that are newer than this",
                        TIMESTAMP_TZ_MILLIS,
                        Instant.class,
                        null,
                        false,
                        time -> ((SqlTimestampWithTimeZone) time).toZonedDateTime().toInstant(),
                        time -> SqlTimestampWithTimeZone.fromInstant(TIMESTAMP_TZ_MILLIS.getPrecision(), time, ZoneOffset.UTC)),
                enumProperty(MODE, "Whether to add to the stored statistics, or start anew", Mode.class, Mode.INCREMENTAL, false));
    }

    static AnalyzeOptions of(TableStore store, TableSchema schema, Map<String, Object> values)
    {
        Optional<List<?>> names = Optional.ofNullable((List<?>) values.get(COLUMNS));
        if (names.filter(List::isEmpty).isPresent()) {
            throw store.error(StandardErrorCode.INVALID_ANALYZE_PROPERTY, COLUMNS + " must name at least one column");
        }
        List<Column> columns = names.map(list -> list.stream().map(name -> column(store, schema, (String) name)).distinct().toList()).orElseGet(schema::columns);
        return new AnalyzeOptions(
                columns.stream().filter(column -> Aggregations.canCount(column.type())).toList(),
                names.isPresent(),
                Optional.ofNullable((Instant) values.get(FILES_MODIFIED_AFTER)),
                (Mode) values.get(MODE));
    }

    private static Column column(TableStore store, TableSchema schema, @Nullable String name)
    {
        return Optional.ofNullable(name).flatMap(schema::column)
                .orElseThrow(() -> store.error(StandardErrorCode.INVALID_ANALYZE_PROPERTY, "%s names %s, which is not one of its columns".formatted(COLUMNS, name)));
    }
}
