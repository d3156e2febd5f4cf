package dev.silt.plugin.optimize;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.silt.merge.cluster.Curve;
import dev.silt.merge.cluster.Grid;
import dev.silt.merge.optimize.Clustering;
import dev.silt.metadata.error.MalformedException;
import dev.silt.metadata.evolution.ClusteringColumns;
import dev.silt.metadata.feature.IndexedColumns;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.FieldPath;
import dev.silt.metadata.schema.TableSchema;
import dev.silt.metadata.storage.TableStore;
import dev.silt.plugin.table.OpenTable;
import io.trino.spi.TrinoException;
import jakarta.annotation.Nullable;

import java.util.List;
import java.util.Optional;
import java.util.Set;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;

/**
 * The order that an optimize puts rows in: that of {@code zorder_by}, or else the table's own.
 */
final class ClusteringChoice
{
    private ClusteringChoice() {}

    static Optional<Clustering> of(OpenTable table, List<?> zOrderBy)
    {
        TableStore store = table.store();
        List<FieldPath> own = ClusteringColumns.of(store, table.snapshot());
        if (zOrderBy.isEmpty()) {
            return own.isEmpty() ? Optional.empty() : Optional.of(new Clustering(Curve.HILBERT, columns(table, own)));
        }
        if (!own.isEmpty()) {
            throw store.error(INVALID_PROCEDURE_ARGUMENT, "it is clustered by %s, so optimize takes no zorder_by; change clustered_by instead".formatted(own));
        }
        List<Column> columns = columns(table, zOrderBy.stream().map(name -> parse(table, (String) name)).toList());
        Set<List<String>> indexed = IndexedColumns.of(table.definition(), ImmutableList.of());
        for (Column column : columns) {
            if (!indexed.contains(column.physicalPath())) {
                throw refusal(store, column.name(), "it has no statistics to skip files by; name it in " + IndexedColumns.NAMES);
            }
        }
        return Optional.of(new Clustering(Curve.Z_ORDER, columns));
    }

    private static FieldPath parse(OpenTable table, @Nullable String name)
    {
        if (name == null) {
            throw table.store().error(INVALID_PROCEDURE_ARGUMENT, "zorder_by may not hold NULL");
        }
        // A column's own name may hold a dot or a comma
        if (table.definition().schema().column(name).isPresent()) {
            return FieldPath.of(name);
        }
        try {
            List<FieldPath> paths = FieldPath.parseList(name);
            if (paths.size() == 1) {
                return paths.getFirst();
            }
        }
        catch (MalformedException _) {
            // Refused below
        }
        throw refusal(table.store(), "'" + name + "'", "each element of zorder_by must name one column");
    }

    private static List<Column> columns(OpenTable table, List<FieldPath> paths)
    {
        List<Column> columns = paths.stream().map(path -> column(table, path)).toList();
        if (columns.size() > Grid.MAX_COLUMNS || ImmutableSet.copyOf(columns).size() < columns.size()) {
            throw refusal(table.store(), paths.toString(), "name at most %s columns, each once".formatted(Grid.MAX_COLUMNS));
        }
        return columns;
    }

    private static Column column(OpenTable table, FieldPath path)
    {
        TableSchema schema = table.definition().schema();
        List<Field> fields = path.fieldsIn(Field.of("", Field.STRUCT, schema.fields())).orElseThrow(() -> refusal(table.store(), path.toString(), "there is no such column"));
        if (!ClusteringColumns.canClusterBy(fields)) {
            throw refusal(table.store(), path.toString(), "use numbers, text, dates or timestamps that are not inside an array or a map");
        }
        Column column = schema.column(fields.getFirst().name()).orElseThrow();
        if (column.role() == Column.Role.PARTITION) {
            throw refusal(table.store(), path.toString(), "it is a partition column");
        }
        for (Field field : fields.subList(1, fields.size())) {
            column = column.child(column.field().indexOf(field.name()));
        }
        return column;
    }

    private static TrinoException refusal(TableStore store, String columns, String reason)
    {
        return store.error(INVALID_PROCEDURE_ARGUMENT, "rows cannot be ordered by %s: %s".formatted(columns, reason));
    }
}
