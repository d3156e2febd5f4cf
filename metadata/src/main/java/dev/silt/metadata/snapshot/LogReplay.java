package dev.silt.metadata.snapshot;

import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.ChangeFile;
import dev.silt.metadata.action.CheckpointMetadata;
import dev.silt.metadata.action.CommitInfo;
import dev.silt.metadata.action.DomainMetadata;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.action.RemoveFile;
import dev.silt.metadata.action.SetTransaction;
import dev.silt.metadata.action.Sidecar;
import dev.silt.metadata.checkpoint.Checkpoint;
import dev.silt.metadata.index.BaseFiles;
import dev.silt.metadata.index.FileIndex;
import dev.silt.metadata.index.FileIndexBuilder;
import dev.silt.metadata.log.CommitReader;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.log.LogSegment;
import dev.silt.metadata.storage.TableStore;
import jakarta.annotation.Nullable;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_TABLE;

/**
 * Delta's action reconciliation: applies actions in log order to a checkpoint or to an earlier state.
 */
final class LogReplay
{
    private final TableStore store;
    private final Map<String, SetTransaction> transactions = new HashMap<>();
    private final Map<String, DomainMetadata> domains = new HashMap<>();
    private final FileIndexBuilder files;
    @Nullable
    private Protocol protocol;
    @Nullable
    private Metadata metadata;

    private LogReplay(TableStore store, FileIndex index)
    {
        this.store = store;
        this.files = new FileIndexBuilder(store.root(), index);
    }

    /**
     * Leaves the checkpoint's file list unread.
     */
    static TableState replay(TableStore store, LogSegment segment, BaseFiles.Budget budget)
    {
        Checkpoint checkpoint = Checkpoint.open(store, segment.checkpoint());
        BaseFiles.Source source = (reader, withStatistics) -> checkpoint.chunks(reader, withStatistics, budget.bytes() / 3);
        Optional<BaseFiles> base = segment.checkpoint().isEmpty() ? Optional.empty() : Optional.of(new BaseFiles(source, budget));
        LogReplay replay = new LogReplay(store, FileIndex.of(store.root(), base));
        checkpoint.tableActions().forEach(replay::apply);
        return replay.finish(segment.deltas());
    }

    static TableState advance(TableStore store, TableState state, List<LogFile> deltas)
    {
        LogReplay replay = new LogReplay(store, state.files());
        replay.protocol = state.protocol();
        replay.metadata = state.metadata();
        replay.transactions.putAll(state.transactions());
        replay.domains.putAll(state.domains());
        return replay.finish(deltas);
    }

    private TableState finish(List<LogFile> deltas)
    {
        CommitReader.read(store, deltas, (_, action) -> apply(action));
        if (protocol == null || metadata == null) {
            throw store.error(DELTA_LAKE_INVALID_TABLE, "%s has no %s action".formatted(store.root().child(LogFile.FOLDER), protocol == null ? "protocol" : "metaData"));
        }
        return new TableState(protocol, metadata, ImmutableMap.copyOf(transactions), ImmutableMap.copyOf(domains), files.build());
    }

    private void apply(Action action)
    {
        switch (action) {
            case AddFile add -> files.add(add);
            case RemoveFile remove -> files.remove(remove);
            case Protocol newProtocol -> protocol = newProtocol;
            case Metadata newMetadata -> metadata = newMetadata;
            case SetTransaction transaction -> transactions.put(transaction.appId(), transaction);
            case DomainMetadata domain -> domains.compute(domain.domain(), (_, _) -> domain.removed() ? null : domain);
            case ChangeFile _, CommitInfo _, Sidecar _, CheckpointMetadata _ -> {}
        }
    }
}
