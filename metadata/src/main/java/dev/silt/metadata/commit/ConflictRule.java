package dev.silt.metadata.commit;

/**
 * The reasons for which a commit that won the race stops a transaction.
 */
public enum ConflictRule
{
    /**
     * It changed the schema or the properties, or the protocol, a domain or an identity mark that the transaction changes too.
     */
    DEFINITION,
    /**
     * It deleted or changed a row that the transaction deletes or changes.
     */
    SAME_ROW,
    /**
     * It deleted or changed a row that the transaction read.
     */
    READ_ROW,
    /**
     * It added a row that the transaction would have read.
     */
    NEW_ROW,
    /**
     * It deleted a row that the transaction, a compaction, has moved. This is mended where it can be.
     */
    MOVED_ROW,
}
