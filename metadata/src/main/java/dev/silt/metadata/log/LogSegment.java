package dev.silt.metadata.log;

import java.util.List;

/**
 * The files whose replay gives one version.
 *
 * @param checkpoint all parts of one checkpoint, or none
 * @param deltas the commits and compaction files after the checkpoint, in order and with no gap
 */
public record LogSegment(long version, List<LogFile> checkpoint, List<LogFile> deltas)
{
    /**
     * -1 when there is no checkpoint.
     */
    public long checkpointVersion()
    {
        return checkpoint.isEmpty() ? -1 : checkpoint.getFirst().version();
    }
}
