package dev.silt.metadata.deletion;

import org.roaringbitmap.RoaringBitmap;

public final class Positions
{
    private Positions() {}

    /**
     * RoaringBitmap's own test says yes to a range that runs from a full block of 65,536 into an empty one.
     */
    public static boolean containsRange(RoaringBitmap positions, long start, long length)
    {
        return positions.rangeCardinality(start, start + length) == length;
    }
}
