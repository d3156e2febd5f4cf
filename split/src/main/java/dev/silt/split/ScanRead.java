package dev.silt.split;

import dev.silt.metadata.schema.Column;
import io.trino.spi.predicate.TupleDomain;

import java.util.function.Supplier;

/**
 * The rows that one scan hands to its statement: at most those that pass both the filter and the condition.
 *
 * @param condition made only when a conflict check needs it
 */
public record ScanRead(TupleDomain<Column> filter, Supplier<RowCondition> condition)
{
    public ScanRead(TupleDomain<Column> filter)
    {
        this(filter, () -> RowCondition.ALWAYS);
    }
}
