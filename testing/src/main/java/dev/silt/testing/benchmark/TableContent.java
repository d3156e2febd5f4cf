package dev.silt.testing.benchmark;

import java.util.List;
import java.util.stream.Stream;

/** A recipe for a table. It is a record, whose {@code toString} tells whether a stored table was made from the same recipe. */
interface TableContent
{
    List<Column> columns();

    int files();

    Stream<List<Object>> rows(int file);

    default Layout layout()
    {
        return Layout.PLAIN;
    }

    /** A file that no statement opens need only be listed in the log. The first file is always stored. */
    default boolean isStored(int file)
    {
        return true;
    }

    enum Layout
    {
        /** One commit adds every file. */
        PLAIN,
        /** As plain, and every file has lost one row in a hundred to a deletion vector. */
        DELETION_VECTORS,
        /** The files are in a checkpoint. */
        CHECKPOINT,
        /** As with a checkpoint, and each new commit must write another. */
        CHECKPOINT_EVERY_COMMIT,
    }
}
