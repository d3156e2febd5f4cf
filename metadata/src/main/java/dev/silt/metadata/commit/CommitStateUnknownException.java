package dev.silt.metadata.commit;

import dev.silt.metadata.storage.TableStore;
import io.trino.spi.TrinoException;

import static com.google.common.base.Throwables.getRootCause;
import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_COMMIT_STATE_UNKNOWN;

/**
 * The one failure after which a transaction's files must be kept.
 */
public final class CommitStateUnknownException
        extends TrinoException
{
    private static final long serialVersionUID = 1;

    CommitStateUnknownException(TableStore store, long version, Exception lastFailure)
    {
        super(
                DELTA_LAKE_COMMIT_STATE_UNKNOWN,
                "Delta table %s: storage did not say whether version %s was written; look at the table's history before running the statement again. Its last answer: %s"
                        .formatted(store.name(), version, getRootCause(lastFailure).getMessage()),
                lastFailure);
    }
}
