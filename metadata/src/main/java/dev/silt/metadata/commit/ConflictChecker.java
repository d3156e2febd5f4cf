package dev.silt.metadata.commit;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.CommitInfo;
import dev.silt.metadata.action.DomainMetadata;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.action.RemoveFile;
import dev.silt.metadata.action.SetTransaction;
import dev.silt.metadata.feature.IdentityColumn;
import dev.silt.metadata.index.FileChunk;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.index.FileKeySet;
import dev.silt.metadata.log.CommitReader;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.log.LogListing;
import dev.silt.metadata.skipping.FileFilter;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.TrinoException;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * Delta's file-level rules for whether a transaction may follow the commits that won the race against it.
 */
final class ConflictChecker
{
    private static final int MAX_ACTIONS_AT_ONCE = 16 * FileChunk.MAX_SIZE;

    private final TableStore store;
    private final Transaction transaction;
    private final Snapshot snapshot;
    private final List<FileFilter> reads;
    private final FileKeySet changed;

    ConflictChecker(TableStore store, Transaction transaction)
    {
        this.store = store;
        this.transaction = transaction;
        this.snapshot = transaction.snapshot().orElseThrow();
        this.reads = transaction.reads().stream().map(FileFilter::new).toList();
        this.changed = paths(transaction.actions(RemoveFile.class));
        // To restate a file that a winner has removed would bring it back
        transaction.actions(AddFile.class).stream().filter(add -> !add.dataChange()).forEach(add -> changed.addPath(add.file().path()));
    }

    /**
     * Checks against the commits after {@code checked}, up to {@code latest}.
     */
    void check(Snapshot checked, Snapshot latest)
    {
        if (!latest.follows(store, checked)) {
            throw store.error(TRANSACTION_CONFLICT, "it was replaced while this statement ran; nothing was written");
        }
        for (SetTransaction batch : transaction.actions(SetTransaction.class)) {
            if (latest.state(store).holds(batch)) {
                throw new AlreadyCommittedException(store, batch);
            }
        }
        boolean onlyAdds = transaction.reads().isEmpty() && transaction.actions().stream().allMatch(action -> action instanceof AddFile add && add.dataChange());
        if (latest.version() == checked.version() || (onlyAdds && latest.definition().equals(checked.definition()))) {
            return;
        }
        List<LogFile> commits = LogListing.from(store, checked.version() + 1).commits(checked.version() + 1, latest.version());
        AtomicReference<Winner> current = new AtomicReference<>(new Winner(commits.getFirst().version(), false));
        CommitReader.read(store, commits, (commit, action) -> {
            Winner winner = current.get();
            boolean sameCommit = winner.version() == commit.version();
            if (!sameCommit || winner.actions().size() == MAX_ACTIONS_AT_ONCE) {
                check(winner);
                current.set(new Winner(commit.version(), sameCommit && winner.isBlindAppend()));
            }
            current.get().actions().add(action);
        });
        check(current.get());
    }

    private void check(Winner winner)
    {
        checkProtocolAndMetadata(winner);
        checkDomainsAndApplications(winner);
        checkFilesThatWeRemove(winner);
        checkFilesThatWeRead(winner);
        checkAddedFiles(winner);
    }

    private void checkProtocolAndMetadata(Winner winner)
    {
        for (Metadata metadata : winner.actions(Metadata.class)) {
            if (!IdentityColumn.differOnlyInMarks(snapshot.definition().metadata(), metadata)) {
                throw conflict(winner, "changed the table's schema or properties");
            }
            if (!transaction.actions(Metadata.class).isEmpty()) {
                throw conflict(winner, "generated values for an identity column");
            }
        }
        if (!winner.actions(Protocol.class).isEmpty() && !transaction.actions(Protocol.class).isEmpty()) {
            throw conflict(winner, "changed the table's protocol");
        }
    }

    private void checkDomainsAndApplications(Winner winner)
    {
        for (DomainMetadata domain : transaction.actions(DomainMetadata.class)) {
            if (!domain.domain().equals(RowIds.DOMAIN) && winner.actions(DomainMetadata.class).stream().anyMatch(other -> other.domain().equals(domain.domain()))) {
                throw conflict(winner, "changed the metadata domain " + domain.domain());
            }
        }
        for (SetTransaction application : transaction.actions(SetTransaction.class)) {
            if (winner.actions(SetTransaction.class).stream().anyMatch(other -> other.appId().equals(application.appId()))) {
                throw conflict(winner, "is from the same application, " + application.appId());
            }
        }
    }

    private void checkFilesThatWeRemove(Winner winner)
    {
        for (RemoveFile remove : winner.actions(RemoveFile.class)) {
            if (changed.contains(remove.file())) {
                throw conflict(winner, "changed the file %s, which this statement changes too".formatted(remove.file().path()));
            }
        }
    }

    private void checkFilesThatWeRead(Winner winner)
    {
        if (!reads.isEmpty()) {
            snapshot.files(store, paths(winner.actions(RemoveFile.class))).drain(group -> checkNotRead(winner, group, "changed the file %s, which this statement read"));
        }
    }

    private void checkAddedFiles(Winner winner)
    {
        // WriteSerializable lets us be ordered before a blind append
        boolean strict = snapshot.definition().configuration().isSerializable() || !transaction.actions(Metadata.class).isEmpty();
        if (reads.isEmpty() || (winner.isBlindAppend() && !strict)) {
            return;
        }
        for (List<AddFile> files : Iterables.partition(Iterables.filter(winner.actions(AddFile.class), AddFile::dataChange), FileChunk.MAX_SIZE)) {
            checkNotRead(winner, new FileGroup(FileChunk.of(store.root(), files)), "added the file %s, which may hold rows that this statement should have read");
        }
    }

    private void checkNotRead(Winner winner, FileGroup files, String reason)
    {
        for (FileFilter read : reads) {
            FileGroup matching = read.mayMatch(store, files);
            if (!matching.isEmpty()) {
                throw conflict(winner, reason.replace("%s", matching.addFiles().getFirst().file().path()));
            }
        }
    }

    private FileKeySet paths(List<RemoveFile> removes)
    {
        FileKeySet paths = new FileKeySet(store.root());
        removes.forEach(remove -> paths.addPath(remove.file().path()));
        return paths;
    }

    private TrinoException conflict(Winner winner, String reason)
    {
        return store.error(TRANSACTION_CONFLICT, "the concurrent commit of version %s %s; nothing was written, so run the statement again".formatted(winner.version(), reason));
    }

    /**
     * A commit that won, or a part of a large one.
     *
     * @param saidBlind whether an earlier part called it a blind append
     */
    private record Winner(long version, boolean saidBlind, List<Action> actions)
    {
        Winner(long version, boolean saidBlind)
        {
            this(version, saidBlind, new ArrayList<>());
        }

        <T extends Action> List<T> actions(Class<T> kind)
        {
            return ImmutableList.copyOf(Iterables.filter(actions, kind));
        }

        boolean isBlindAppend()
        {
            return saidBlind || actions(CommitInfo.class).stream().anyMatch(info -> info.isBlindAppend().orElse(false));
        }
    }
}
