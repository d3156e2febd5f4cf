package dev.silt.testing.benchmark;

import java.util.List;
import java.util.stream.Stream;

/** A recipe for a table. It is a record, whose {@code toString} tells whether a stored table was made from the same recipe. */
interface TableContent
{
    /** Those that data files hold. */
    List<Column> columns();

    int files();

    Stream<List<Object>> rows(int file);

    /** How many of the files, the last ones, have a commit each. */
    default int appendedFiles()
    {
        return 0;
    }

    default boolean has(Trait trait)
    {
        return false;
    }

    /** A file that no statement opens need only be listed in the log. The first file is always stored. */
    default boolean isStored(int file)
    {
        return true;
    }

    /** How a table differs from one whose first commit adds every file. */
    enum Trait
    {
        /** Every file has lost one row in a hundred to a deletion vector. */
        DELETED_ROWS,
        /** The files are in a checkpoint. */
        CHECKPOINT,
        /** That checkpoint keeps them in sidecars. */
        V2_CHECKPOINT,
        /** Each file has its number as its value of the partition column. */
        PARTITIONED,
        COLUMN_MAPPING,
        CHANGE_FEED,
        ROW_TRACKING,
        CLUSTERED,
        /** A second commit has removed every other file. The table has no deletion vectors, since the peer would not vacuum it. */
        REMOVED_FILES,
    }
}
