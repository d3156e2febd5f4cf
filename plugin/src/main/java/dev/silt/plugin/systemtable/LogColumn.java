package dev.silt.plugin.systemtable;

import dev.silt.metadata.schema.DeltaTypes;
import io.trino.spi.block.ArrayValueBuilder;
import io.trino.spi.block.Block;
import io.trino.spi.block.MapValueBuilder;
import io.trino.spi.block.RowValueBuilder;
import io.trino.spi.block.SqlMap;
import io.trino.spi.block.SqlRow;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import jakarta.annotation.Nullable;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Function;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.TypeUtils.writeNativeValue;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * A column of a metadata table.
 *
 * @param value gives Trino's native form, a string, or either in an optional
 * @param showsRows whether it tells something of the values or the number of the table's rows
 */
record LogColumn<T>(String name, Type type, Function<T, Object> value, boolean showsRows)
{
    static final MapType TEXT_MAP = DeltaTypes.mapType(VARCHAR, VARCHAR);
    static final ArrayType TEXT_ARRAY = new ArrayType(VARCHAR);

    static <T> LogColumn<T> ofLog(String name, Type type, Function<T, Object> value)
    {
        return new LogColumn<>(name, type, value, false);
    }

    static <T> LogColumn<T> ofRows(String name, Type type, Function<T, Object> value)
    {
        return new LogColumn<>(name, type, value, true);
    }

    @Nullable
    Object read(T row)
    {
        return toNative(value.apply(row));
    }

    static SqlMap textMap(Map<String, String> entries)
    {
        return MapValueBuilder.buildMapValue(TEXT_MAP, entries.size(), (keys, values) -> entries.forEach((key, text) -> {
            VARCHAR.writeString(keys, key);
            writeNativeValue(VARCHAR, values, toNative(text));
        }));
    }

    static Block textArray(Collection<String> texts)
    {
        return ArrayValueBuilder.buildArrayValue(TEXT_ARRAY, texts.size(), elements -> texts.forEach(text -> VARCHAR.writeString(elements, text)));
    }

    static SqlRow row(RowType type, List<?> values)
    {
        return RowValueBuilder.buildRowValue(type, builders -> {
            for (int i = 0; i < values.size(); i++) {
                writeNativeValue(type.getFields().get(i).getType(), builders.get(i), toNative(values.get(i)));
            }
        });
    }

    @Nullable
    private static Object toNative(@Nullable Object value)
    {
        return switch (value) {
            case Optional<?> optional -> toNative(optional.orElse(null));
            case OptionalLong number -> number.isPresent() ? number.getAsLong() : null;
            case OptionalInt number -> number.isPresent() ? (Long) (long) number.getAsInt() : null;
            case Integer number -> (long) number;
            case String text -> utf8Slice(text);
            case null, default -> value;
        };
    }
}
