package dev.silt.metadata.commit;

import dev.silt.metadata.action.SetTransaction;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.TrinoException;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * The table already holds this batch of this application, or a later one. Nothing was written.
 */
public final class AlreadyCommittedException
        extends TrinoException
{
    private static final long serialVersionUID = 1;

    AlreadyCommittedException(TableStore store, SetTransaction batch)
    {
        super(TRANSACTION_CONFLICT, "Delta table %s: version %s of application %s is already committed".formatted(store.name(), batch.version(), batch.appId()));
    }
}
