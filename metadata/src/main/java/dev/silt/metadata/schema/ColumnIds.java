package dev.silt.metadata.schema;

import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.TextNode;

import java.util.Optional;

import static java.util.UUID.randomUUID;

/**
 * Gives new fields the id and the physical name that column mapping needs.
 */
public final class ColumnIds
{
    public static final String MAX_ID_PROPERTY = "delta.columnMapping.maxColumnId";

    private int maxId;

    public ColumnIds(int maxId)
    {
        this.maxId = maxId;
    }

    public int maxId()
    {
        return maxId;
    }

    /**
     * Maps a column or a struct's field, and all fields below it.
     */
    public Field assign(Field field)
    {
        maxId++;
        return assignBelow(field
                .withMetadata(ColumnMapping.ID_KEY, Optional.of(IntNode.valueOf(maxId)))
                .withMetadata(ColumnMapping.PHYSICAL_NAME_KEY, Optional.of(TextNode.valueOf("col-" + randomUUID()))));
    }

    private Field assignBelow(Field field)
    {
        return field.withChildren(field.children().stream().map(child -> field.is(Field.STRUCT) ? assign(child) : assignBelow(child)).toList());
    }
}
