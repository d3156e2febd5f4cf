package dev.silt.metadata.evolution;

import com.google.common.collect.Lists;
import dev.silt.metadata.expression.SparkExpression;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.FieldKeys;
import dev.silt.metadata.schema.FieldPath;
import dev.silt.metadata.schema.TableSchema;
import io.trino.spi.TrinoException;

import java.util.Optional;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

/**
 * Keeps what names a column right when the column changes, or refuses the change.
 */
record ColumnReferences(TableDraft draft)
{
    void beforeDrop(FieldPath path)
    {
        if (draft.isPartitionColumn(path)) {
            throw refusal("drop", path, "the table is partitioned by it; copy the table with CREATE TABLE AS");
        }
        if (ClusteringColumns.of(draft).stream().anyMatch(column -> column.startsWith(path))) {
            throw refusal("drop", path, "the table is clustered by it; change clustered_by first");
        }
        checkNotInExpressions("drop", path);
        for (ColumnList list : ColumnList.values()) {
            list.rewrite(draft, column -> Optional.of(column).filter(_ -> !column.startsWith(path)));
        }
    }

    void beforeRename(FieldPath path, String name)
    {
        checkNotInExpressions("rename", path);
        draft.setPartitionNames(draft.partitionNames().stream().map(column -> FieldPath.of(column).startsWith(path) ? name : column).toList());
        for (ColumnList list : ColumnList.values()) {
            list.rewrite(draft, column -> Optional.of(column.startsWith(path) ? path.parent().child(name).resolve(column.names().subList(path.names().size(), column.names().size())) : column));
        }
    }

    void beforeWidening(FieldPath path, Field from, Field to)
    {
        if (draft.isPartitionColumn(path) && (from.is("float") || from.is("date"))) {
            throw refusal("change the type of", path, "the table is partitioned by it, and its values are stored as text that would read differently");
        }
        if (from.metadata().containsKey(FieldKeys.GENERATION) || from.metadata().containsKey(FieldKeys.IDENTITY_START)) {
            throw refusal("change the type of", path, "its values are generated");
        }
        checkNotInExpressions("change the type of", path);
        ColumnList.BLOOM_FILTER.rewrite(draft, column -> Optional.of(column).filter(_ -> !column.startsWith(path) || ColumnList.BLOOM_FILTER.accepts(to)));
    }

    private void checkNotInExpressions(String action, FieldPath path)
    {
        TableSchema schema = draft.schema();
        StoredExpressions.of(draft.configuration(), schema).forEach((owner, text) -> {
            for (Column column : SparkExpression.columns(schema, text)) {
                FieldPath used = new FieldPath(Lists.transform(column.fields(), Field::name));
                if (used.startsWith(path) || path.startsWith(used)) {
                    throw refusal(action, path, "%s refers to it: %s; first remove the constraint from check_constraints, or drop the generated column".formatted(owner, text));
                }
            }
        });
    }

    private TrinoException refusal(String action, FieldPath path, String reason)
    {
        return draft.store().error(NOT_SUPPORTED, "cannot %s column %s: %s".formatted(action, path, reason));
    }
}
