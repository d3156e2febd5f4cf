package dev.silt.merge.optimize;

/**
 * Where a row came from, as one number: that of its file, and its position there.
 */
final class Sources
{
    private Sources() {}

    static long of(int file, int position)
    {
        return (long) file << Integer.SIZE | Integer.toUnsignedLong(position);
    }

    static int file(long source)
    {
        return (int) (source >>> Integer.SIZE);
    }

    static int position(long source)
    {
        return (int) source;
    }
}
