package dev.silt.metadata.commit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.CommitInfo;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.action.RemoveFile;
import dev.silt.metadata.feature.TableDefinition;
import dev.silt.metadata.feature.TableFeature;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.storage.TableStore;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

import static java.util.UUID.randomUUID;

/**
 * One attempt at a commit: the transaction's actions, and what the table's features add for this very version.
 *
 * @param definition the table as of this commit
 */
record CommitContent(long version, TableDefinition definition, CommitInfo info, List<Action> actions)
{
    static final String TRANSACTION_ID = "txnId";

    static CommitContent of(TableStore store, Transaction transaction, Optional<Snapshot> latest, TableDefinition planned, OptionalLong timestamp)
    {
        long version = latest.map(Snapshot::version).orElse(-1L) + 1;
        List<Action> actions = new ArrayList<>(RowIds.assign(store, latest, planned, version, transaction.actions()));
        Metadata metadata = CommitClock.withEnablement(latest, planned, timestamp);
        if (!metadata.equals(planned.metadata())) {
            actions.removeIf(Metadata.class::isInstance);
            actions.addFirst(metadata);
        }
        return new CommitContent(version, new TableDefinition(planned.protocol(), metadata, planned.schema()), info(transaction, planned, timestamp), actions);
    }

    String transactionId()
    {
        return info.text(TRANSACTION_ID).orElseThrow();
    }

    byte[] toBytes()
    {
        return ActionJson.write(Iterables.concat(ImmutableList.of(info), actions));
    }

    private static CommitInfo info(Transaction transaction, TableDefinition definition, OptionalLong timestamp)
    {
        Operation operation = transaction.operation();
        ObjectNode info = ActionJson.MAPPER.createObjectNode();
        timestamp.ifPresent(time -> info.put(CommitInfo.IN_COMMIT_TIMESTAMP, time));
        info.put("timestamp", timestamp.orElseGet(System::currentTimeMillis));
        operation.user().ifPresent(user -> info.put("userId", user).put("userName", user));
        info.put("operation", operation.name());
        operation.userMetadata().ifPresent(note -> info.put("userMetadata", note));
        operation.parameters().forEach(info.putObject("operationParameters")::put);
        transaction.snapshot().ifPresent(snapshot -> info.put("readVersion", snapshot.version()));
        info.put("isolationLevel", definition.configuration().isSerializable() ? "Serializable" : "WriteSerializable");
        info.put("isBlindAppend", transaction.isBlindAppend());
        ObjectNode metrics = info.putObject("operationMetrics");
        (operation.metrics().isEmpty() ? writeMetrics(transaction) : operation.metrics()).forEach((name, value) -> metrics.put(name, value.toString()));
        if (definition.isActive(TableFeature.ROW_TRACKING)) {
            boolean movesRows = !transaction.actions(RemoveFile.class).isEmpty() && !transaction.actions(AddFile.class).isEmpty();
            info.putObject("tags").put("delta.rowTracking.preserved", Boolean.toString(operation.keepsRowIds() || !movesRows));
        }
        // The id makes the content unique, so that reading a commit back tells whose it is
        return new CommitInfo(info.put("engineInfo", "Silt").put(TRANSACTION_ID, randomUUID().toString()));
    }

    private static Map<String, Long> writeMetrics(Transaction transaction)
    {
        Map<String, Long> metrics = new LinkedHashMap<>();
        List<AddFile> added = transaction.actions(AddFile.class).stream().filter(AddFile::dataChange).toList();
        if (!added.isEmpty()) {
            metrics.put("numFiles", (long) added.size());
            metrics.put("numOutputBytes", added.stream().mapToLong(add -> add.file().size()).sum());
            long[] counts = added.stream().flatMapToLong(add -> add.recordCount().stream()).toArray();
            if (counts.length == added.size()) {
                metrics.put("numOutputRows", Arrays.stream(counts).sum());
            }
        }
        List<RemoveFile> removed = transaction.actions(RemoveFile.class);
        if (!removed.isEmpty()) {
            metrics.put("numRemovedFiles", (long) removed.size());
            metrics.put("numRemovedBytes", removed.stream().mapToLong(remove -> remove.file().size()).sum());
        }
        return metrics;
    }
}
