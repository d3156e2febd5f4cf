package dev.silt.split;

import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.schema.Column;
import io.trino.spi.predicate.NullableValue;

import java.util.Map;
import java.util.function.Predicate;

/**
 * A condition that only the engine can evaluate, a row at a time.
 *
 * @param columns by the names that the condition uses
 * @param mayHold true when in doubt
 */
public record RowCondition(Map<String, Column> columns, Predicate<Map<String, NullableValue>> mayHold)
{
    public static final RowCondition ALWAYS = new RowCondition(ImmutableMap.of(), _ -> true);
}
