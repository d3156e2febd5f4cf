package dev.silt.plugin.catalog.unity;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.storage.LogOwner;
import io.airlift.log.Logger;
import io.trino.spi.TrinoException;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;

import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.util.Comparator.comparingLong;

/**
 * Unity Catalog as the owner of a catalog-managed table's log.
 *
 * @param metadataAt gives the table's metadata at a version
 */
record UnityLog(UnityClient client, DeltaApi api, UnityTable table, LongFunction<Metadata> metadataAt)
        implements LogOwner
{
    private static final Logger log = Logger.get(UnityLog.class);

    @Override
    public String tableId()
    {
        return table.id();
    }

    @Override
    public Map<String, String> requiredProperties()
    {
        return table.required();
    }

    @Override
    public Ratified ratified()
    {
        String action = "read the commits of table " + table.name();
        api.checkAvailable();
        JsonNode loaded = client.find(table.name().deltaPath(), action)
                .filter(answer -> answer.at("/metadata/table-uuid").asText().equalsIgnoreCase(table.id()))
                .orElseThrow(this::gone);
        List<StagedCommit> commits = loaded.path("commits").valueStream().map(commit -> toCommit(commit, action)).sorted(comparingLong(StagedCommit::version)).toList();
        return new Ratified(UnityClient.field(loaded, "latest-table-version", action).asLong(), commits);
    }

    @Override
    public Answer propose(StagedCommit commit, byte[] content)
            throws IOException
    {
        LogChanges changes = LogChanges.of(new ByteArrayInputStream(content));
        ObjectNode request = newUpdate();
        ArrayNode updates = request.putArray("updates");
        updates.addObject().put("action", "add-commit").putObject("commit")
                .put("version", commit.version())
                .put("timestamp", changes.timestamp())
                .put("file-name", commit.fileName())
                .put("file-size", commit.length())
                .put("file-modification-timestamp", commit.modified().toEpochMilli());
        changes.metadata().ifPresent(next -> {
            Metadata previous = metadataAt.apply(commit.version() - 1);
            checkRequiredKept(previous, next);
            LogChanges.addUpdates(updates, previous, next);
        });
        changes.addUpdates(updates);

        Reply reply = client.send("POST", table.name().deltaPath(), Optional.of(request), false);
        if (reply.status() == 404 || reply.errorType().equals("UpdateRequirementConflictException")) {
            throw gone();
        }
        if (reply.status() == 409) {
            return Answer.TAKEN;
        }
        if (reply.isBacklog()) {
            return Answer.BACKLOG;
        }
        // The server checks the changes before the version, so against a rival's schema ours may look invalid
        if (reply.status() == 400 && ratified().latestVersion() >= commit.version()) {
            return Answer.TAKEN;
        }
        UnityClient.expect(reply, "commit version %s of table %s".formatted(commit.version(), table.name()));
        report(changes);
        return Answer.RATIFIED;
    }

    @Override
    public void published(long version)
    {
        ObjectNode request = newUpdate();
        request.putArray("updates").addObject().put("action", "set-latest-backfilled-version").put("latest-published-version", version);
        client.postRepeatable(table.name().deltaPath(), request, "report version %s of table %s as published".formatted(version, table.name()));
    }

    /**
     * The catalog plans its own maintenance by these. It never throws, since the commit stands.
     */
    private void report(LogChanges changes)
    {
        try {
            if (!changes.metrics().isEmpty() && api.takesMetrics()) {
                ObjectNode request = UnityClient.object().put("table-id", table.id());
                changes.metrics().forEach(request.putObject("report").putObject("commit-report")::put);
                String action = "report the metrics of table " + table.name();
                UnityClient.expect(client.call("POST", table.name().deltaPath() + "/metrics", Optional.of(request), false, action), action);
            }
        }
        catch (RuntimeException e) {
            log.warn("%s", e.getMessage());
        }
    }

    private void checkRequiredKept(Metadata previous, Metadata next)
    {
        table.required().forEach((key, value) -> {
            if (value.equals(previous.configuration().get(key)) && !value.equals(next.configuration().get(key))) {
                throw new TrinoException(INVALID_TABLE_PROPERTY, "Unity Catalog requires %s = %s of its managed table %s".formatted(key, value, table.name()));
            }
        });
    }

    private ObjectNode newUpdate()
    {
        ObjectNode request = UnityClient.object();
        request.putArray("requirements").addObject().put("type", "assert-table-uuid").put("uuid", table.id());
        return request;
    }

    private TrinoException gone()
    {
        return new TrinoException(TRANSACTION_CONFLICT, "Unity Catalog: table %s was dropped or renamed while this statement ran".formatted(table.name()));
    }

    private static StagedCommit toCommit(JsonNode commit, String action)
    {
        String name = UnityClient.field(commit, "file-name", action).asText();
        if (name.contains("/")) {
            throw UnityClient.failure(action, new IOException("a commit's name is a path: " + name));
        }
        return new StagedCommit(
                UnityClient.field(commit, "version", action).asLong(),
                name,
                UnityClient.field(commit, "file-size", action).asLong(),
                Instant.ofEpochMilli(UnityClient.field(commit, "file-modification-timestamp", action).asLong()));
    }
}
