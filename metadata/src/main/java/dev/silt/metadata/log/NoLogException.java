package dev.silt.metadata.log;

import dev.silt.metadata.storage.TableStore;
import io.trino.spi.TrinoException;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_TABLE;

/**
 * The location holds no Delta table.
 */
public final class NoLogException
        extends TrinoException
{
    private static final long serialVersionUID = 1;

    NoLogException(TableStore store)
    {
        super(DELTA_LAKE_INVALID_TABLE, "Delta table %s: there is no commit in %s; the location of a table is the folder that holds its _delta_log"
                .formatted(store.name(), store.root().child(LogFile.FOLDER)));
    }
}
