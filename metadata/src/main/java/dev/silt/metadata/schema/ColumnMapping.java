package dev.silt.metadata.schema;

public enum ColumnMapping
{
    NONE, NAME, ID;

    public static final String PHYSICAL_NAME_KEY = "delta.columnMapping.physicalName";
    public static final String ID_KEY = "delta.columnMapping.id";
}
