package dev.silt.metadata.commit;

/**
 * A transaction's actions, kept valid as winners change the files that they name.
 */
interface FileChanges
{
    /**
     * Whether a winner's change to this file matters.
     *
     * @param key the path in one spelling
     */
    boolean concerns(String key);

    /**
     * May fail now for a conflict, or leave that to {@link #rebase}.
     */
    void follow(Winner winner);

    /**
     * The transaction as it must be committed after the winners so far.
     */
    Transaction rebase();
}
