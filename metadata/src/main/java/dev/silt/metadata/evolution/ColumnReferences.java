package dev.silt.metadata.evolution;

import com.google.common.collect.Maps;
import dev.silt.metadata.feature.TableConfiguration;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.FieldPath;
import io.trino.spi.TrinoException;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Locale.ENGLISH;

/**
 * Keeps what names a column right when the column changes, or refuses the change.
 */
record ColumnReferences(TableDraft draft)
{
    void beforeDrop(FieldPath path)
    {
        if (draft.isPartitionColumn(path)) {
            throw refusal("drop", path, "the table is partitioned by it");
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
        if (from.metadata().keySet().stream().anyMatch(key -> key.equals("delta.generationExpression") || key.startsWith("delta.identity."))) {
            throw refusal("change the type of", path, "its values are generated");
        }
        checkNotInExpressions("change the type of", path);
        ColumnList.BLOOM_FILTER.rewrite(draft, column -> Optional.of(column).filter(_ -> !column.startsWith(path) || ColumnList.BLOOM_FILTER.accepts(to)));
    }

    private void checkNotInExpressions(String action, FieldPath path)
    {
        Map<String, String> expressions = new LinkedHashMap<>(Maps.filterKeys(draft.configuration().entries(), key -> PropertyRules.hasPrefix(key, TableConfiguration.CONSTRAINT_PREFIX)));
        draft.root().children().forEach(field -> field.metadataValue("delta.generationExpression").ifPresent(text -> expressions.put(field.name(), text.asText())));
        expressions.forEach((owner, text) -> {
            if (text.toLowerCase(ENGLISH).contains(path.last().toLowerCase(ENGLISH))) {
                throw refusal(action, path, "%s may refer to it: %s".formatted(owner, text));
            }
        });
    }

    private TrinoException refusal(String action, FieldPath path, String reason)
    {
        return draft.store().error(NOT_SUPPORTED, "cannot %s column %s: %s".formatted(action, path, reason));
    }
}
