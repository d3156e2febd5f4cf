package dev.silt.plugin.table;

import com.google.common.collect.ImmutableSet;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableVersion;
import io.trino.spi.connector.PointerType;
import io.trino.spi.type.Type;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.SmallintType.SMALLINT;
import static io.trino.spi.type.TinyintType.TINYINT;

/**
 * Turns {@code FOR VERSION AS OF} into a version.
 */
public final class TimeTravel
{
    private TimeTravel() {}

    public static long version(ConnectorSession session, OpenTable table, ConnectorTableVersion version)
    {
        return version(table, version);
    }

    public static long version(OpenTable table, ConnectorTableVersion version)
    {
        Type type = version.getVersionType();
        if (version.getPointerType() != PointerType.TARGET_ID || !ImmutableSet.of(TINYINT, SMALLINT, INTEGER, BIGINT).contains(type)) {
            throw table.store().error(NOT_SUPPORTED, "a version must be a whole number, not " + type);
        }
        return (long) version.getVersion();
    }
}
