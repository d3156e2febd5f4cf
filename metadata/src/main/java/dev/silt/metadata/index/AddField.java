package dev.silt.metadata.index;

import dev.silt.metadata.schema.Field;
import io.trino.spi.type.Type;

import java.util.Arrays;

/**
 * The fields of an {@code add} action, in the order that checkpoints and the file index hold them.
 */
public enum AddField
{
    PATH(Field.of("path", "string")),
    PARTITION_VALUES(stringMap("partitionValues")),
    SIZE(Field.of("size", "long")),
    MODIFICATION_TIME(Field.of("modificationTime", "long")),
    TAGS(stringMap("tags")),
    DELETION_VECTOR(Field.of(
            "deletionVector",
            Field.STRUCT,
            Field.of("storageType", "string"),
            Field.of("pathOrInlineDv", "string"),
            Field.of("offset", "integer"),
            Field.of("sizeInBytes", "integer"),
            Field.of("cardinality", "long"))),
    BASE_ROW_ID(Field.of("baseRowId", "long")),
    DEFAULT_ROW_COMMIT_VERSION(Field.of("defaultRowCommitVersion", "long")),
    CLUSTERING_PROVIDER(Field.of("clusteringProvider", "string")),
    STATS(Field.of("stats", "string"));

    public static final Field ROW = Field.of("add", Field.STRUCT, Arrays.stream(values()).map(AddField::field).toList());

    @SuppressWarnings("ImmutableEnumChecker") // a field is immutable
    private final Field field;
    @SuppressWarnings("ImmutableEnumChecker") // a type is immutable
    private final Type type;

    AddField(Field field)
    {
        this.field = field;
        this.type = field.type();
    }

    public Field field()
    {
        return field;
    }

    public Type type()
    {
        return type;
    }

    public static Field stringMap(String name)
    {
        return Field.mapOf(name, Field.of("key", "string"), Field.of("value", "string"));
    }
}
