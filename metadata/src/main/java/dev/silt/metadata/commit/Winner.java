package dev.silt.metadata.commit;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.CommitInfo;
import dev.silt.metadata.action.RemoveFile;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.TrinoException;

import java.util.List;
import java.util.Optional;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * What matters to one transaction of a commit that won the race against it.
 *
 * @param changes to files that the transaction changes or may have read
 * @param added the new files that it might have read
 * @param others the actions that name no file
 */
record Winner(TableStore store, long version, List<Change> changes, List<AddFile> added, List<Action> others)
{
    /**
     * What became of one file.
     *
     * @param key its path in one spelling
     * @param before absent if the winner only restated the file
     * @param after absent if the file left the table
     */
    record Change(String key, Optional<RemoveFile> before, Optional<AddFile> after)
    {
        boolean changesData()
        {
            return before.filter(RemoveFile::dataChange).isPresent() || after.filter(AddFile::dataChange).isPresent();
        }

        /**
         * Whether a compaction took its rows to other files.
         */
        boolean isMove()
        {
            return after.isEmpty() && !changesData();
        }
    }

    <T extends Action> List<T> actions(Class<T> kind)
    {
        return ImmutableList.copyOf(Iterables.filter(others, kind));
    }

    Optional<String> transactionId()
    {
        return actions(CommitInfo.class).stream().findFirst().flatMap(info -> info.text(CommitContent.TRANSACTION_ID));
    }

    TrinoException conflict(String reason)
    {
        return conflict(store, version, reason);
    }

    static TrinoException conflict(TableStore store, long version, String reason)
    {
        return store.error(TRANSACTION_CONFLICT, "the concurrent commit of version %s %s; nothing was written, so run the statement again".formatted(version, reason));
    }
}
