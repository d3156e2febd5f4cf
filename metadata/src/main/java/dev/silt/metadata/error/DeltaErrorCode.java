package dev.silt.metadata.error;

import io.trino.spi.ErrorCode;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.ErrorType;

public enum DeltaErrorCode
        implements ErrorCodeSupplier
{
    DELTA_LAKE_INVALID_SCHEMA(0),
    DELTA_LAKE_INVALID_TABLE(1),
    DELTA_LAKE_BAD_DATA(2),
    DELTA_LAKE_BAD_WRITE(3),
    DELTA_LAKE_FILESYSTEM_ERROR(4),
    DELTA_LAKE_COMMIT_STATE_UNKNOWN(100),
    DELTA_LAKE_CATALOG_ERROR(110);

    // The range of Trino's own Delta Lake connector, so that clients see the codes they know
    private static final int FIRST_CODE = 0x0506_0000;

    private final int offset;

    DeltaErrorCode(int offset)
    {
        this.offset = offset;
    }

    @Override
    public ErrorCode toErrorCode()
    {
        return new ErrorCode(FIRST_CODE + offset, name(), ErrorType.EXTERNAL);
    }
}
