package dev.silt.metadata.schema;

import com.google.common.primitives.Ints;
import dev.silt.metadata.action.Metadata;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;

import static java.util.UUID.randomUUID;

/**
 * Gives fields the id and the physical name that column mapping needs. An id is never used twice.
 */
public final class ColumnIds
{
    public static final String MAX_ID_PROPERTY = "delta.columnMapping.maxColumnId";

    private int maxId;

    public ColumnIds(int maxId)
    {
        this.maxId = maxId;
    }

    /**
     * Continues after every id that a table has used.
     */
    public static ColumnIds after(Metadata metadata, TableSchema schema)
    {
        int recorded = Optional.ofNullable(metadata.configuration().get(MAX_ID_PROPERTY)).map(text -> Ints.tryParse(text.strip())).orElse(0);
        return new ColumnIds(Math.max(recorded, maxId(schema.fields())));
    }

    public int maxId()
    {
        return maxId;
    }

    /**
     * Maps a new column or a struct's new field, and all fields below it.
     */
    public Field assign(Field field)
    {
        return map(field, _ -> "col-" + randomUUID());
    }

    /**
     * Maps a field that files already hold under its own name.
     */
    public Field adopt(Field field)
    {
        return map(field, Field::name);
    }

    private Field map(Field field, Function<Field, String> physicalName)
    {
        maxId = Math.incrementExact(maxId);
        return mapBelow(field.mapped(maxId, physicalName.apply(field)), physicalName);
    }

    private Field mapBelow(Field field, Function<Field, String> physicalName)
    {
        if (field.metadata().containsKey(Field.USER_TYPE_KEY)) {
            return field;
        }
        return field.withChildren(field.children().stream().map(child -> field.is(Field.STRUCT) ? map(child, physicalName) : mapBelow(child, physicalName)).toList());
    }

    private static int maxId(List<Field> fields)
    {
        return fields.stream().mapToInt(field -> Math.max(field.id().orElse(0), maxId(field.children()))).max().orElse(0);
    }
}
