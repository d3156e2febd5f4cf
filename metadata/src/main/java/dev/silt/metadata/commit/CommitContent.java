package dev.silt.metadata.commit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.CommitInfo;
import dev.silt.metadata.feature.TableDefinition;

import static java.util.UUID.randomUUID;

/**
 * The bytes of one attempt at a commit.
 */
final class CommitContent
{
    private CommitContent() {}

    static byte[] of(Transaction transaction, TableDefinition definition)
    {
        Operation operation = transaction.operation();
        ObjectNode info = ActionJson.MAPPER.createObjectNode().put("timestamp", System.currentTimeMillis());
        operation.user().ifPresent(user -> info.put("userId", user).put("userName", user));
        info.put("operation", operation.name());
        operation.parameters().forEach(info.putObject("operationParameters")::put);
        transaction.snapshot().ifPresent(snapshot -> info.put("readVersion", snapshot.version()));
        info.put("isolationLevel", definition.configuration().isSerializable() ? "Serializable" : "WriteSerializable");
        info.put("isBlindAppend", transaction.isBlindAppend());
        ObjectNode metrics = info.putObject("operationMetrics");
        operation.metrics().forEach((name, value) -> metrics.put(name, value.toString()));
        // The id makes the content unique, so that reading a commit back tells whose it is
        info.put("engineInfo", "Silt").put("txnId", randomUUID().toString());
        return ActionJson.write(Iterables.concat(ImmutableList.of(new CommitInfo(info)), transaction.actions()));
    }
}
