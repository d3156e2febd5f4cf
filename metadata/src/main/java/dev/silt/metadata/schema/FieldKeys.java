package dev.silt.metadata.schema;

/**
 * The keys in a field's metadata that carry rules for its values.
 */
public final class FieldKeys
{
    /**
     * Where Spark notes the char or varchar type of a string, with its length.
     */
    public static final String DECLARED_TYPE = "__CHAR_VARCHAR_TYPE_STRING";
    public static final String GENERATION = "delta.generationExpression";
    public static final String IDENTITY_ALLOWS_EXPLICIT = "delta.identity.allowExplicitInsert";
    public static final String IDENTITY_HIGH_WATER_MARK = "delta.identity.highWaterMark";
    public static final String IDENTITY_START = "delta.identity.start";
    public static final String IDENTITY_STEP = "delta.identity.step";
    public static final String INVARIANT = "delta.invariants";
    public static final String TYPE_CHANGES = "delta.typeChanges";

    private FieldKeys() {}
}
