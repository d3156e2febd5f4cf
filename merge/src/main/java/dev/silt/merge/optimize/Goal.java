package dev.silt.merge.optimize;

import java.util.Optional;

/**
 * What an optimize is asked for.
 *
 * @param smallFileBytes smaller files are merged
 * @param deletedFraction a file with a larger share of deleted rows is rewritten
 * @param full whether to rewrite all files
 */
public record Goal(long smallFileBytes, long targetFileBytes, double deletedFraction, boolean full, Optional<Clustering> clustering)
{
    boolean isSmall(long bytes)
    {
        return bytes < Math.min(smallFileBytes, targetFileBytes);
    }

    boolean mustRewrite(Candidate file)
    {
        return full || (file.file().deletedCount() > 0 && (file.rows() < 0 || file.file().deletedCount() > deletedFraction * file.rows()));
    }
}
