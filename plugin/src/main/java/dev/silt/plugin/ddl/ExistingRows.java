package dev.silt.plugin.ddl;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.evolution.StoredExpressions;
import dev.silt.metadata.evolution.TableDraft;
import dev.silt.metadata.expression.ExpressionException;
import dev.silt.metadata.expression.SparkExpression;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.TableSchema;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableStore;
import dev.silt.split.FilePages;
import dev.silt.split.FileRange;
import dev.silt.split.FileReader;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.Page;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.TupleDomain;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.trino.spi.type.BooleanType.BOOLEAN;

/**
 * Checks a table's rows against the constraints that a statement adds. The coordinator reads the columns that they name, a few files at a time.
 */
final class ExistingRows
{
    private final TableStore store;
    private final TableSchema schema;
    private final Map<String, String> constraints;
    private final FileReader reader;

    private ExistingRows(TableStore store, TableSchema schema, Map<String, String> constraints, ParquetReaderOptions options)
    {
        this.store = store;
        this.constraints = ImmutableMap.copyOf(constraints);
        List<Column> needed = constraints.values().stream()
                .flatMap(text -> SparkExpression.columns(schema, text).stream())
                .map(column -> new Column(column.root(), column.role()))
                .distinct()
                .toList();
        this.schema = new TableSchema(needed.stream().map(Column::root).toList(), ImmutableList.of(), schema.mapping());
        this.reader = new FileReader(store, schema.mapping(), needed, options);
    }

    static void check(TableDraft draft, ParquetReaderOptions options)
    {
        TableSchema schema = draft.define().schema();
        Map<String, String> constraints = StoredExpressions.newConstraints(draft);
        if (!constraints.isEmpty()) {
            ExistingRows rows = new ExistingRows(draft.store(), schema, constraints, options);
            draft.files().pipe(files -> ReadAhead.map(files, ReadAhead.PROCESSORS, add -> rows.findViolation(add.file()))).drain(violation -> violation.ifPresent(problem -> {
                throw draft.store().error(StandardErrorCode.CONSTRAINT_VIOLATION, problem + ", which the table already holds; update or delete such rows first");
            }));
        }
    }

    private Optional<String> findViolation(DataFile file)
    {
        Map<String, SparkExpression> conditions = ImmutableMap.copyOf(Maps.transformValues(constraints, text -> SparkExpression.predicate(schema, text)));
        try (FilePages pages = reader.open(FileRange.whole(file), TupleDomain.all(), AggregatedMemoryContext.newSimpleAggregatedMemoryContext())) {
            for (SourcePage source = pages.next(); source != null; source = pages.next()) {
                Page page = source.getPage();
                for (Map.Entry<String, SparkExpression> condition : conditions.entrySet()) {
                    Block outcomes = condition.getValue().evaluate(page);
                    for (int position = 0; position < page.getPositionCount(); position++) {
                        if (outcomes.isNull(position) || !BOOLEAN.getBoolean(outcomes, position)) {
                            return Optional.of("CHECK constraint %s %s is violated by %s".formatted(condition.getKey(), condition.getValue(), condition.getValue().describeRow(page, position)));
                        }
                    }
                }
            }
            return Optional.empty();
        }
        catch (ExpressionException e) {
            throw store.error(StandardErrorCode.CONSTRAINT_VIOLATION, "CHECK constraint " + e.getMessage(), e);
        }
    }
}
