package dev.silt.plugin.catalog;

import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;

/**
 * A name in a catalog that other kinds of table share.
 */
public final class NotDeltaTableException
        extends TrinoException
{
    private static final long serialVersionUID = 1;

    public NotDeltaTableException(SchemaTableName name)
    {
        super(StandardErrorCode.UNSUPPORTED_TABLE_TYPE, name + " is not a Delta Lake table");
    }
}
