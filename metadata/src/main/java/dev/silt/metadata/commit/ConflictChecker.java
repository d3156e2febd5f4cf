package dev.silt.metadata.commit;

import com.google.common.base.Suppliers;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.CommitInfo;
import dev.silt.metadata.action.DomainMetadata;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.action.SetTransaction;
import dev.silt.metadata.feature.IdentityColumn;
import dev.silt.metadata.feature.RowTracking;
import dev.silt.metadata.log.CommitReader;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.log.LogListing;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.TableStore;
import io.trino.spi.TrinoException;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * Decides whether a transaction may follow the commits that won the race against it, and rebases it if so. See {@link ConflictRule}.
 */
final class ConflictChecker
{
    private final TableStore store;
    private final Transaction transaction;
    private final Snapshot snapshot;
    private final Set<ConflictRule> rules;
    private final ReadChecker reads;
    private final RebaseFiles files;
    // Most transactions meet no winner
    private final Supplier<FileChanges> changes;
    private Snapshot checked;
    private Transaction rebased;

    ConflictChecker(TableStore store, Transaction transaction, Compactions compactions, Set<ConflictRule> rules)
    {
        this.store = store;
        this.transaction = transaction;
        this.snapshot = transaction.snapshot().orElseThrow();
        this.rules = rules;
        this.reads = new ReadChecker(store, transaction, rules);
        this.checked = snapshot;
        this.rebased = transaction;
        this.files = new RebaseFiles(store, snapshot.definition());
        this.changes = Suppliers.memoize(() -> switch (transaction.resolution()) {
            case Resolution.ByFile _ -> new FixedFiles(store, transaction);
            case Resolution.ByRow rows -> new RowDeletions(store, transaction, rows.copier(), files, compactions, rules);
            case Resolution.Compaction compaction -> new CompactedFiles(store, transaction, compaction, files, rules);
        });
    }

    /**
     * The transaction as it must be committed right after a snapshot, which is no older than the last one given.
     */
    Transaction rebase(Snapshot latest)
    {
        if (!latest.follows(store, checked)) {
            throw replaced();
        }
        for (SetTransaction batch : transaction.actions(SetTransaction.class)) {
            if (latest.state(store).holds(batch)) {
                throw new AlreadyCommittedException(store, batch);
            }
        }
        boolean onlyAdds = transaction.reads().isEmpty() && transaction.actions().stream().allMatch(action -> action instanceof AddFile add && add.dataChange());
        if (latest.version() > checked.version() && !(onlyAdds && latest.definition().equals(checked.definition()))) {
            follow(winningCommits(latest));
            rebased = changes.get().rebase();
            reads.confirm();
            // That may have taken long, and the next version is free in a table that was dropped meanwhile too
            if (!latest.isStillIn(store)) {
                throw replaced();
            }
        }
        checked = latest;
        return rebased;
    }

    /**
     * Deletes the files that the rebase has left unused.
     */
    void cleanUp(boolean committed)
    {
        files.cleanUp(Optional.of(rebased).filter(_ -> committed));
    }

    private TrinoException replaced()
    {
        return store.error(TRANSACTION_CONFLICT, "it was replaced while this statement ran; nothing was written");
    }

    private List<LogFile> winningCommits(Snapshot latest)
    {
        long first = checked.version() + 1;
        LogListing listing = LogListing.from(store, first);
        if (!listing.commits().containsKey(first)) {
            throw Winner.conflict(store, first, "has been cleaned out of the log, so it cannot be checked");
        }
        return listing.commits(first, latest.version());
    }

    private void follow(List<LogFile> commits)
    {
        AtomicReference<WinnerReader> reader = new AtomicReference<>(new WinnerReader(store, commits.getFirst().version(), reads, changes.get()));
        CommitReader.read(store, commits, (commit, action) -> {
            if (reader.get().version() != commit.version()) {
                follow(reader.get().finish());
                reader.set(new WinnerReader(store, commit.version(), reads, changes.get()));
            }
            reader.get().add(action);
        });
        follow(reader.get().finish());
    }

    private void follow(Winner winner)
    {
        if (rules.contains(ConflictRule.DEFINITION)) {
            checkProtocolAndMetadata(winner);
            checkDomainsAndApplications(winner);
        }
        checkRestoredFilesStay(winner);
        changes.get().follow(winner);
        reads.follow(winner);
    }

    private void checkProtocolAndMetadata(Winner winner)
    {
        long marksSeen = transaction.resolution() instanceof Resolution.ByRow rows ? rows.identityVersion() : snapshot.version();
        for (Metadata metadata : winner.actions(Metadata.class)) {
            if (!IdentityColumn.differOnlyInMarks(snapshot.definition().metadata(), metadata)) {
                throw winner.conflict("changed the table's schema or properties");
            }
            if (!transaction.actions(Metadata.class).isEmpty() && winner.version() > marksSeen) {
                throw winner.conflict("generated values for an identity column");
            }
        }
        if (!winner.actions(Protocol.class).isEmpty() && !transaction.actions(Protocol.class).isEmpty()) {
            throw winner.conflict("changed the table's protocol");
        }
    }

    private void checkDomainsAndApplications(Winner winner)
    {
        for (DomainMetadata domain : transaction.actions(DomainMetadata.class)) {
            if (!domain.domain().equals(RowTracking.DOMAIN) && winner.actions(DomainMetadata.class).stream().anyMatch(other -> other.domain().equals(domain.domain()))) {
                throw winner.conflict("changed the metadata domain " + domain.domain());
            }
        }
        for (SetTransaction application : transaction.actions(SetTransaction.class)) {
            if (winner.actions(SetTransaction.class).stream().anyMatch(other -> other.appId().equals(application.appId()))) {
                throw winner.conflict("is from the same application, " + application.appId());
            }
        }
    }

    private void checkRestoredFilesStay(Winner winner)
    {
        if (transaction.operation().name().equals(Operation.RESTORE)
                && winner.actions(CommitInfo.class).stream().anyMatch(info -> info.text("operation").equals(Optional.of(Operation.VACUUM_START)))) {
            throw winner.conflict("started a vacuum, which may delete the files that this statement brings back");
        }
    }
}
