package dev.silt.metadata.commit;

/**
 * How finely a transaction's conflicts are resolved, and what that needs.
 */
public sealed interface Resolution
{
    /**
     * Delta's own rules: any change to a file that it read or removes is a conflict.
     */
    record ByFile()
            implements Resolution {}

    /**
     * For a statement whose removes, and the vectors that it adds, say which rows it deletes.
     *
     * @param onlyDeletes whether it is a DELETE in which each row's fate depends on no other row of the table
     * @param identityVersion the version whose high-water marks its identity values follow
     */
    record ByRow(RowReads reads, FileCopier copier, boolean onlyDeletes, long identityVersion)
            implements Resolution {}

    /**
     * For a change that only moves rows between files.
     */
    record Compaction(RowMoves moves, FileCopier copier)
            implements Resolution {}
}
