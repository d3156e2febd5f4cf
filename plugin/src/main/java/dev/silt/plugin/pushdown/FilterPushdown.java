package dev.silt.plugin.pushdown;

import dev.silt.metadata.schema.Column;
import dev.silt.plugin.table.SiltTableHandle;
import dev.silt.split.Scan;
import io.trino.plugin.base.filter.UtcConstraintExtractor;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.ConstraintApplicationResult;
import io.trino.spi.predicate.TupleDomain;

import java.util.Optional;

public final class FilterPushdown
{
    private FilterPushdown() {}

    public static Optional<ConstraintApplicationResult<ConnectorTableHandle>> apply(SiltTableHandle handle, Constraint constraint)
    {
        // Our timestamps are all in UTC, so casts and truncations of them are ranges
        UtcConstraintExtractor.ExtractionResult extracted = UtcConstraintExtractor.extractTupleDomain(constraint);
        TupleDomain<Column> filter = extracted.tupleDomain().transformKeys(Column.class::cast);
        TupleDomain<Column> remaining = filter.filter((column, _) -> !column.constantInFile());

        Scan scan = handle.scan();
        Scan narrowed = scan.withFilter(scan.enforced().intersect(filter.filter((column, _) -> column.constantInFile())), scan.unenforced().intersect(remaining));
        if (narrowed.equals(scan)) {
            return Optional.empty();
        }
        return Optional.of(new ConstraintApplicationResult<>(handle.withScan(narrowed), remaining.transformKeys(ColumnHandle.class::cast), extracted.remainingExpression(), false));
    }
}
