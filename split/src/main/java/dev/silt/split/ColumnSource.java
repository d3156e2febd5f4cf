package dev.silt.split;

import io.trino.spi.block.Block;

/**
 * Gives one column's values for the rows that a page has selected.
 */
interface ColumnSource
{
    Block load(FilePage page);
}
