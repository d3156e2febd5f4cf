package dev.silt.metadata.schema;

import io.airlift.slice.Slice;

import static io.airlift.slice.Slices.utf8Slice;

/**
 * What the protocol calls the columns that the change feed adds to a table's own, and the kinds of change.
 */
public final class ChangeColumns
{
    public static final Field TYPE = Field.of("_change_type", "string");
    public static final String VERSION = "_commit_version";
    public static final String TIMESTAMP = "_commit_timestamp";

    public static final Slice INSERT = utf8Slice("insert");
    public static final Slice DELETE = utf8Slice("delete");
    public static final Slice PRE_IMAGE = utf8Slice("update_preimage");
    public static final Slice POST_IMAGE = utf8Slice("update_postimage");

    private ChangeColumns() {}
}
