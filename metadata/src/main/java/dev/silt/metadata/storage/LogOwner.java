package dev.silt.metadata.storage;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The catalog that decides which commits a catalog-managed table has. Its errors say what went wrong, and name the table.
 */
public interface LogOwner
{
    /**
     * A commit in {@code _delta_log/_staged_commits}.
     */
    record StagedCommit(long version, String fileName, long length, Instant modified) {}

    /**
     * What the catalog has ratified.
     *
     * @param unpublished in order; the commits before these are in {@code _delta_log}
     */
    record Ratified(long latestVersion, List<StagedCommit> unpublished)
    {
        public Optional<StagedCommit> unpublished(long version)
        {
            return unpublished.stream().filter(commit -> commit.version() == version).findFirst();
        }
    }

    enum Answer
    {
        RATIFIED,
        /**
         * The version exists, perhaps by an earlier try of the same proposal.
         */
        TAKEN,
        /**
         * The catalog takes no more commits until those that it holds are published.
         */
        BACKLOG,
    }

    /**
     * The catalog's id for the table, which no other table ever has.
     */
    String tableId();

    /**
     * What a new or replaced table must set. A feature is named as {@code delta.feature.NAME}.
     */
    Map<String, String> requiredProperties();

    /**
     * Asks the catalog, every time.
     */
    Ratified ratified();

    /**
     * Any unchecked exception means that this request changed nothing.
     *
     * @throws IOException if the outcome is unknown
     */
    Answer propose(StagedCommit commit, byte[] content)
            throws IOException;

    /**
     * Lets the catalog forget the commits up to a version, all of which must be in {@code _delta_log}.
     */
    void published(long version);
}
