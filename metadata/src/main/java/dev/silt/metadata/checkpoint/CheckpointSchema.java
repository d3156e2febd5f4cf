package dev.silt.metadata.checkpoint;

import dev.silt.metadata.index.AddField;
import dev.silt.metadata.schema.Field;

/**
 * The columns of a checkpoint, one for each kind of action. Each struct's first field is one that the action must have.
 */
final class CheckpointSchema
{
    static final Field DATA_CHANGE = Field.of("dataChange", "boolean");

    static final Field REMOVE = struct(
            "remove",
            text("path"),
            number("deletionTimestamp"),
            DATA_CHANGE,
            Field.of("extendedFileMetadata", "boolean"),
            AddField.PARTITION_VALUES.field(),
            number("size"),
            AddField.DELETION_VECTOR.field(),
            AddField.BASE_ROW_ID.field(),
            AddField.DEFAULT_ROW_COMMIT_VERSION.field());

    static final Field METADATA = struct(
            "metaData",
            text("id"),
            text("name"),
            text("description"),
            struct("format", text("provider"), AddField.stringMap("options")),
            text("schemaString"),
            texts("partitionColumns"),
            AddField.stringMap("configuration"),
            number("createdTime"));

    static final Field PROTOCOL = struct("protocol", Field.of("minReaderVersion", "integer"), Field.of("minWriterVersion", "integer"), texts("readerFeatures"), texts("writerFeatures"));
    static final Field TRANSACTION = struct("txn", text("appId"), number("version"), number("lastUpdated"));
    static final Field DOMAIN = struct("domainMetadata", text("domain"), text("configuration"), Field.of("removed", "boolean"));
    static final Field SIDECAR = struct("sidecar", text("path"), number("sizeInBytes"), number("modificationTime"));

    static final Field CHECKPOINT_METADATA = struct("checkpointMetadata", number("version"), AddField.stringMap("tags"));

    private CheckpointSchema() {}

    private static Field struct(String name, Field... fields)
    {
        return Field.of(name, Field.STRUCT, fields);
    }

    private static Field text(String name)
    {
        return Field.of(name, "string");
    }

    private static Field texts(String name)
    {
        return Field.arrayOf(name, text(name));
    }

    private static Field number(String name)
    {
        return Field.of(name, "long");
    }
}
