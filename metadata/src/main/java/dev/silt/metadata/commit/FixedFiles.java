package dev.silt.metadata.commit;

import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.RemoveFile;
import dev.silt.metadata.storage.TableStore;

import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * Actions that cannot be rebased: any removal of a file that they name is a conflict.
 */
final class FixedFiles
        implements FileChanges
{
    private final Transaction transaction;
    private final Set<String> keys;

    FixedFiles(TableStore store, Transaction transaction)
    {
        this.transaction = transaction;
        // To restate a file that a winner has removed would bring it back
        this.keys = Stream.concat(
                        transaction.actions(RemoveFile.class).stream().map(RemoveFile::file),
                        transaction.actions(AddFile.class).stream().filter(add -> !add.dataChange()).map(AddFile::file))
                .map(file -> store.root().key(file.path()))
                .collect(toImmutableSet());
    }

    @Override
    public boolean concerns(String key)
    {
        return keys.contains(key);
    }

    @Override
    public void follow(Winner winner)
    {
        for (Winner.Change change : winner.changes()) {
            if (concerns(change.key()) && change.before().isPresent()) {
                throw winner.conflict("changed the file %s, which this statement changes too".formatted(change.key()));
            }
        }
    }

    @Override
    public Transaction rebase()
    {
        return transaction;
    }
}
