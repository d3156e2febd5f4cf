package dev.silt.metadata.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import dev.silt.metadata.action.ActionJson;
import io.trino.spi.type.Type;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Predicate;

/**
 * A node of a Delta schema: a column, a struct's field, an array's element, or a map's key or value.
 *
 * @param physicalName the name in data files, statistics and partition values
 * @param id the Parquet field id, under column mapping
 * @param kind Delta's name for a primitive type, or struct, array or map
 * @param metadata each value as JSON text, in the writer's order
 */
public record Field(String name, String physicalName, OptionalInt id, String kind, boolean nullable, List<Field> children, Map<String, String> metadata)
{
    public static final String STRUCT = "struct";
    public static final String ARRAY = "array";
    public static final String MAP = "map";
    public static final String VOID = "void";

    /**
     * In {@link #metadata}, the JSON of the Spark user-defined type that the field is the stored form of. The schema string has it as the type.
     */
    static final String USER_TYPE_KEY = "silt.userDefinedType";

    public Field
    {
        children = ImmutableList.copyOf(children);
        metadata = ImmutableMap.copyOf(metadata);
    }

    public static Field of(String name, String kind, Field... children)
    {
        return of(name, kind, ImmutableList.copyOf(children));
    }

    public static Field of(String name, String kind, List<Field> children)
    {
        return new Field(name, name, OptionalInt.empty(), kind, true, children, ImmutableMap.of());
    }

    public static Field arrayOf(String name, Field element)
    {
        return of(name, ARRAY, element.renamed("element"));
    }

    public static Field mapOf(String name, Field key, Field value)
    {
        return of(name, MAP, key.renamed("key").withNullable(false), value.renamed("value"));
    }

    public Type type()
    {
        return DeltaTypes.toTrinoType(this);
    }

    public boolean is(String otherKind)
    {
        return kind.equals(otherKind);
    }

    /**
     * Finds a child without regard to letter case; -1 if there is none.
     */
    public int indexOf(String childName)
    {
        return Iterables.indexOf(children, child -> child.name.equalsIgnoreCase(childName));
    }

    /**
     * Whether this field or any below it passes the test.
     */
    public boolean contains(Predicate<Field> test)
    {
        return test.test(this) || children.stream().anyMatch(child -> child.contains(test));
    }

    public Optional<JsonNode> metadataValue(String key)
    {
        return Optional.ofNullable(metadata.get(key)).map(json -> ActionJson.parse(key, json));
    }

    public Optional<String> comment()
    {
        return metadataValue("comment").map(JsonNode::textValue);
    }

    public Field withComment(Optional<String> comment)
    {
        return withMetadata("comment", comment.map(TextNode::valueOf));
    }

    public Field withMetadata(String key, Optional<JsonNode> value)
    {
        Map<String, String> changed = new LinkedHashMap<>(metadata);
        changed.compute(key, (_, _) -> value.map(JsonNode::toString).orElse(null));
        return new Field(name, physicalName, id, kind, nullable, children, changed);
    }

    public Field withChildren(List<Field> newChildren)
    {
        return new Field(name, physicalName, id, kind, nullable, newChildren, metadata);
    }

    public Field withType(String newKind, List<Field> newChildren)
    {
        return new Field(name, physicalName, id, newKind, nullable, newChildren, metadata);
    }

    Field mapped(int newId, String newPhysicalName)
    {
        return new Field(name, newPhysicalName, OptionalInt.of(newId), kind, nullable, children, metadata)
                .withMetadata(ColumnMapping.ID_KEY, Optional.of(IntNode.valueOf(newId)))
                .withMetadata(ColumnMapping.PHYSICAL_NAME_KEY, Optional.of(TextNode.valueOf(newPhysicalName)));
    }

    public Field withNullable(boolean newNullable)
    {
        return new Field(name, physicalName, id, kind, newNullable, children, metadata);
    }

    /**
     * A mapped field keeps its physical name.
     */
    public Field renamed(String newName)
    {
        return new Field(newName, id.isPresent() ? physicalName : newName, id, kind, nullable, children, metadata);
    }

    @Override
    public int hashCode()
    {
        // Fields are keys on hot paths, and a struct may have thousands of descendants
        return physicalName.hashCode();
    }

    @Override
    public boolean equals(Object other)
    {
        return this == other || (other instanceof Field that
                && name.equals(that.name)
                && physicalName.equals(that.physicalName)
                && id.equals(that.id)
                && kind.equals(that.kind)
                && nullable == that.nullable
                && children.equals(that.children)
                && metadata.equals(that.metadata));
    }
}
