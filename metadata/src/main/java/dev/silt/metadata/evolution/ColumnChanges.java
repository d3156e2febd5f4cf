package dev.silt.metadata.evolution;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.feature.TableConfiguration;
import dev.silt.metadata.schema.ColumnMapping;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.FieldPath;
import dev.silt.metadata.storage.CloseableIterator;
import io.trino.spi.StandardErrorCode;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.UnaryOperator;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

/**
 * Adds, drops and renames columns and nested fields.
 */
public record ColumnChanges(TableDraft draft)
{
    /**
     * Adds a column, or a field to a struct.
     *
     * @param position among the parent's fields; absent for the last place
     */
    public void add(FieldPath parentPath, Field field, OptionalInt position)
    {
        Field parent = draft.field(parentPath);
        checkFree(parentPath, field.name());
        if (!field.nullable() || !Sets.difference(field.metadata().keySet(), ImmutableSet.of("comment")).isEmpty()) {
            try (CloseableIterator<AddFile> files = draft.files()) {
                if (files.hasNext()) {
                    throw draft.store().error(NOT_SUPPORTED, ("column %s cannot be added with NOT NULL, a default or a generated value, since the rows that exist would hold null in it; "
                            + "add a plain column, on which ALTER COLUMN can then SET DEFAULT for new rows").formatted(field.name()));
                }
            }
        }
        List<Field> children = new ArrayList<>(parent.children());
        children.add(position.orElse(children.size()), draft.admit(field));
        draft.replace(parentPath, parent.withChildren(children));
    }

    /**
     * The position that follows a column.
     */
    public int after(String column)
    {
        return draft.root().children().indexOf(draft.field(FieldPath.of(column))) + 1;
    }

    public void drop(FieldPath path)
    {
        new ColumnReferences(draft).beforeDrop(path);
        requireMapping("dropping");
        Field parent = draft.field(path.parent());
        List<Field> children = new ArrayList<>(parent.children());
        children.remove(draft.field(path));
        draft.replace(path.parent(), parent.withChildren(children));
    }

    public void rename(FieldPath path, String name)
    {
        checkFree(path.parent(), name);
        new ColumnReferences(draft).beforeRename(path, name);
        requireMapping("renaming");
        update(path, field -> field.renamed(name));
    }

    public void update(FieldPath path, UnaryOperator<Field> change)
    {
        draft.replace(path, change.apply(draft.field(path)));
    }

    private void checkFree(FieldPath parent, String name)
    {
        if (draft.field(parent).indexOf(name) >= 0) {
            throw draft.store().error(StandardErrorCode.COLUMN_ALREADY_EXISTS, "there is already a column " + parent.child(name));
        }
    }

    private void requireMapping(String action)
    {
        if (draft.mapping() != ColumnMapping.NONE) {
            return;
        }
        if (draft.configuration().get(TableConfiguration.COLUMN_MAPPING_MODE).filter("none"::equalsIgnoreCase).isPresent()) {
            throw draft.store().error(NOT_SUPPORTED, "%s a column needs column mapping, which is turned off; first run ALTER TABLE %s SET PROPERTIES column_mapping_mode = 'NAME'"
                    .formatted(action, draft.store().name()));
        }
        draft.enableMapping(ColumnMapping.NAME);
    }
}
