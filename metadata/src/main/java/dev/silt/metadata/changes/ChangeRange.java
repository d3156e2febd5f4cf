package dev.silt.metadata.changes;

import dev.silt.metadata.history.History;

/**
 * The commits after one version, up to and including another.
 *
 * @param since -1 to start at the table's creation
 */
public record ChangeRange(long since, long end)
{
    /**
     * Refuses a range of which the log lacks any part.
     */
    public static ChangeRange of(History history, long since, long end)
    {
        for (long version : new long[] {since, end}) {
            if (version > history.latestVersion()) {
                throw history.unavailable("version %s does not exist".formatted(version));
            }
        }
        if (end < since) {
            throw history.unavailable("the range of changes ends at version %s, before its start at version %s".formatted(end, since));
        }
        for (long version = end; version > since; version--) {
            if (version < history.earliestVersion() || !history.versions().contains(version)) {
                throw history.unavailable("the changes of version %s are gone, so only those since version %s can be read".formatted(version, version));
            }
        }
        return new ChangeRange(since, end);
    }
}
