package dev.silt.plugin.ddl;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.commit.Operation;
import dev.silt.metadata.commit.Transaction;
import dev.silt.metadata.commit.Transactions;
import dev.silt.metadata.evolution.ColumnChanges;
import dev.silt.metadata.evolution.TableDraft;
import dev.silt.metadata.evolution.TypeChanges;
import dev.silt.metadata.schema.DeltaTypes;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.FieldPath;
import dev.silt.plugin.table.OpenTable;
import dev.silt.plugin.table.Operations;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ColumnPosition;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.Type;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * ALTER TABLE, COMMENT and TRUNCATE. Each statement is one commit.
 */
public record TableAlterations(ConnectorSession session, OpenTable table, Transactions transactions)
{
    public void setComment(Optional<String> comment)
    {
        commit("SET TBLPROPERTIES", draft -> {
            draft.setDescription(comment);
            return ImmutableMap.of("properties", json(Collections.singletonMap("comment", comment.orElse(null))));
        });
    }

    public void setProperties(TableProperties known, Map<String, Optional<Object>> properties, ParquetReaderOptions options)
    {
        commit(properties.keySet().equals(ImmutableSet.of(TableProperties.CLUSTERED_BY)) ? "CLUSTER BY" : "SET TBLPROPERTIES", draft -> {
            Map<String, String> given = known.apply(draft, properties);
            ExistingRows.check(draft, options);
            return ImmutableMap.of("properties", json(given));
        });
    }

    public void addColumn(ColumnMetadata column, ColumnPosition position)
    {
        changeColumn("ADD COLUMNS", FieldPath.of(column.getName()), columns -> columns.add(FieldPath.ROOT, ColumnProperties.toField(session, table.store(), column), switch (position) {
            case ColumnPosition.First _ -> OptionalInt.of(0);
            case ColumnPosition.After after -> OptionalInt.of(columns.after(after.columnName()));
            case ColumnPosition.Last _ -> OptionalInt.empty();
        }));
    }

    public void addField(FieldPath parent, String name, Type type)
    {
        changeColumn("ADD COLUMNS", parent.child(name), columns -> columns.add(parent, DeltaTypes.toField(name, type), OptionalInt.empty()));
    }

    public void drop(FieldPath path)
    {
        changeColumn("DROP COLUMNS", path, columns -> columns.drop(path));
    }

    public void rename(FieldPath path, String name)
    {
        commit("RENAME COLUMN", draft -> {
            new ColumnChanges(draft).rename(path, name);
            return ImmutableMap.of("oldColumnPath", path.toString(), "newColumnPath", path.parent().child(name).toString());
        });
    }

    public void setType(FieldPath path, Type type)
    {
        changeColumn("CHANGE COLUMN", path, columns -> new TypeChanges(columns.draft()).set(path, type));
    }

    public void setComment(FieldPath path, Optional<String> comment)
    {
        update(path, field -> field.withComment(comment));
    }

    public void dropNotNull(FieldPath path)
    {
        update(path, field -> field.withNullable(true));
    }

    public void setDefault(FieldPath path, Optional<String> literal)
    {
        update(path, field -> ColumnProperties.withDefault(session, table.store(), field, literal));
    }

    public void truncate()
    {
        table.definition().checkRowsRemovable(table.store());
        List<Action> removes = TableDraft.removeAll(table.store(), table.snapshot());
        Operation operation = Operations.of(session, "TRUNCATE").withMetrics(ImmutableMap.of("numRemovedFiles", (long) removes.size()));
        transactions.commit(table.store(), new Transaction(Optional.of(table.snapshot()), operation, ImmutableList.of(TupleDomain.all()), removes));
    }

    static String json(Object value)
    {
        return ActionJson.MAPPER.valueToTree(value).toString();
    }

    private void update(FieldPath path, UnaryOperator<Field> change)
    {
        changeColumn("CHANGE COLUMN", path, columns -> columns.update(path, change));
    }

    private void changeColumn(String operation, FieldPath path, Consumer<ColumnChanges> change)
    {
        commit(operation, draft -> {
            change.accept(new ColumnChanges(draft));
            return ImmutableMap.of("columns", json(ImmutableList.of(path.toString())));
        });
    }

    /**
     * @param change returns the parameters for the table's history
     */
    private void commit(String name, Function<TableDraft, Map<String, String>> change)
    {
        table.store().checked(() -> {
            TableDraft draft = TableDraft.altering(table.store(), table.snapshot());
            Operation operation = Operations.of(session, name);
            for (Map.Entry<String, String> parameter : change.apply(draft).entrySet()) {
                operation = operation.withParameter(parameter.getKey(), parameter.getValue());
            }
            return transactions.commit(table.store(), draft.toTransaction(operation, ImmutableList.of()));
        });
    }
}
