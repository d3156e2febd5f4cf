package dev.silt.metadata.changes;

import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.action.DeletionVectorDescriptor;

import java.util.Optional;

/**
 * A file that holds some of a commit's changes.
 *
 * @param file its size is 0 where the log does not say
 * @param previousVector for a {@link Kind#REVISED} file, the vector that it had before the commit
 */
public record FileChange(Origin origin, DataFile file, Optional<DeletionVectorDescriptor> previousVector)
{
    public enum Kind
    {
        /**
         * A {@code cdc} file, in which each row says how it changed.
         */
        RECORDED,
        /**
         * Its live rows were inserted.
         */
        ADDED,
        /**
         * Its live rows were deleted.
         */
        REMOVED,
        /**
         * It got another deletion vector. The rows that only the new one names were deleted, and those that only the old one names are back.
         */
        REVISED,
    }

    public record Origin(long version, long commitMillis, Kind kind) {}
}
