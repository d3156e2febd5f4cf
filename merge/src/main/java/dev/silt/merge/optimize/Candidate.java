package dev.silt.merge.optimize;

import dev.silt.metadata.action.DataFile;

import java.util.Collection;

/**
 * A live file.
 *
 * @param rows physical; negative if the log does not say
 */
record Candidate(DataFile file, long rows, Label label)
{
    static long liveBytes(Collection<Candidate> files)
    {
        return files.stream().mapToLong(Candidate::liveBytes).sum();
    }

    long liveBytes()
    {
        return rows <= 0 ? file.size() : (long) (file.size() * Math.max(0, 1 - (double) file.deletedCount() / rows));
    }
}
