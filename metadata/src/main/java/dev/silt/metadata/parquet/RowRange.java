package dev.silt.metadata.parquet;

/**
 * Consecutive physical positions in a file.
 */
public record RowRange(long start, long length)
{
    public long end()
    {
        return start + length;
    }
}
