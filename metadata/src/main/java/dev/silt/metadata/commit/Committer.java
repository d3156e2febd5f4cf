package dev.silt.metadata.commit;

import dev.silt.metadata.storage.TableStore;

/**
 * Makes a version, atomically and only if nobody else has.
 */
public interface Committer
{
    sealed interface Outcome
    {
        record Committed()
                implements Outcome {}

        /**
         * Another writer made this version.
         */
        record Lost()
                implements Outcome {}

        /**
         * The commit may exist, or may yet come to. Nothing that it names may be deleted.
         */
        record Unknown(Exception lastFailure)
                implements Outcome {}
    }

    /**
     * Throws only when the commit surely did not happen.
     *
     * @param content unique to this attempt
     */
    Outcome commit(TableStore store, long version, byte[] content);
}
