package dev.silt.merge.cluster;

/**
 * A path through all cells of a grid. Cells whose places share a prefix of bits form a box.
 */
public enum Curve
{
    Z_ORDER,
    HILBERT;

    /**
     * A cell's place on the curve.
     *
     * @param cell its coordinates, each of that many bits; they are overwritten
     */
    long place(int[] cell, int bits)
    {
        if (this == HILBERT && cell.length > 1) {
            transpose(cell, bits);
        }
        long place = 0;
        for (int bit = bits - 1; bit >= 0; bit--) {
            for (int coordinate : cell) {
                place = place << 1 | (coordinate >>> bit & 1);
            }
        }
        return place;
    }

    /**
     * Skilling's transform, after which the interleaved bits of the coordinates are the Hilbert index.
     */
    private static void transpose(int[] cell, int bits)
    {
        for (int bit = bits - 1; bit > 0; bit--) {
            int below = (1 << bit) - 1;
            for (int axis = 0; axis < cell.length; axis++) {
                // Masks in place of branches, which these bits would make unpredictable
                int isSet = -(cell[axis] >>> bit & 1);
                int exchanged = (cell[0] ^ cell[axis]) & below & ~isSet;
                cell[0] ^= (below & isSet) | exchanged;
                cell[axis] ^= exchanged;
            }
        }
        for (int axis = 1; axis < cell.length; axis++) {
            cell[axis] ^= cell[axis - 1];
        }
        int flips = 0;
        for (int bit = bits - 1; bit > 0; bit--) {
            flips ^= ((1 << bit) - 1) & -(cell[cell.length - 1] >>> bit & 1);
        }
        for (int axis = 0; axis < cell.length; axis++) {
            cell[axis] ^= flips;
        }
    }
}
