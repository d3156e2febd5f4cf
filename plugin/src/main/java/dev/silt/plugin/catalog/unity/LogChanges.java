package dev.silt.plugin.catalog.unity;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.silt.metadata.action.Action;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.ChangeFile;
import dev.silt.metadata.action.CommitInfo;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.action.DomainMetadata;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.action.RemoveFile;
import dev.silt.metadata.feature.IndexedColumns;
import dev.silt.metadata.feature.RowTracking;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * What one commit, or a whole table, has to tell the catalog, and its form in the Delta API.
 *
 * @param domains those that the catalog keeps
 */
record LogChanges(long timestamp, Optional<Protocol> protocol, Optional<Metadata> metadata, List<DomainMetadata> domains, Map<String, Long> metrics)
{
    private static final Set<String> KEPT_DOMAINS = ImmutableSet.of(IndexedColumns.CLUSTERING_DOMAIN, RowTracking.DOMAIN);
    // The server derives these, and refuses to be told
    private static final Pattern DERIVED = Pattern.compile(
            "clusteringColumns|delta\\.(minReaderVersion|minWriterVersion|feature\\..*|clusteringColumns|rowTracking\\.rowIdHighWaterMark|lastUpdateVersion|lastCommitTimestamp)");
    private static final Map<String, String> TYPE_KEYS = ImmutableMap.of(
            "elementType", "element-type",
            "containsNull", "contains-null",
            "keyType", "key-type",
            "valueType", "value-type",
            "valueContainsNull", "value-contains-null");

    LogChanges
    {
        domains = domains.stream().filter(domain -> KEPT_DOMAINS.contains(domain.domain())).toList();
    }

    static LogChanges of(InputStream commit)
            throws IOException
    {
        List<Action> actions = new ArrayList<>();
        Map<String, Long> metrics = new TreeMap<>();
        ActionJson.read(commit, action -> {
            switch (action) {
                case AddFile add -> count(metrics, "added", add.file());
                case RemoveFile remove -> count(metrics, "removed", remove.file());
                case ChangeFile _ -> {}
                default -> actions.add(action);
            }
            return true;
        });
        return new LogChanges(
                first(actions, CommitInfo.class).orElseThrow().number(CommitInfo.IN_COMMIT_TIMESTAMP).orElseThrow(),
                first(actions, Protocol.class),
                first(actions, Metadata.class),
                ImmutableList.copyOf(Iterables.filter(actions, DomainMetadata.class)),
                metrics);
    }

    /**
     * The body that creates a table, but for its name, type and location.
     */
    ObjectNode toTable()
    {
        Metadata table = metadata.orElseThrow();
        ObjectNode json = UnityClient.object().put("last-commit-timestamp-ms", timestamp);
        table.description().ifPresent(comment -> json.put("comment", comment));
        json.set("columns", columns(table));
        json.set("partition-columns", tree(table.partitionColumns()));
        json.set("protocol", toJson(protocol.orElseThrow()));
        json.set("properties", tree(properties(table)));
        liveDomains().ifPresent(live -> json.set("domain-metadata", live));
        return json;
    }

    /**
     * Adds the updates that keep the catalog in step with this commit's protocol and domains.
     */
    void addUpdates(ArrayNode updates)
    {
        protocol.ifPresent(next -> add(updates, "set-protocol", "protocol", toJson(next)));
        liveDomains().ifPresent(live -> add(updates, "set-domain-metadata", "updates", live));
        add(updates, "remove-domain-metadata", "domains", tree(domains.stream().filter(DomainMetadata::removed).map(DomainMetadata::domain).toList()));
    }

    static void addUpdates(ArrayNode updates, Metadata previous, Metadata next)
    {
        if (!next.schemaString().equals(previous.schemaString())) {
            add(updates, "set-columns", "columns", columns(next));
        }
        if (!next.partitionColumns().equals(previous.partitionColumns())) {
            updates.addObject().put("action", "set-partition-columns").set("partition-columns", tree(next.partitionColumns()));
        }
        if (!next.description().equals(previous.description())) {
            updates.addObject().put("action", "set-table-comment").put("comment", next.description().orElse(""));
        }
        // Properties that only the catalog has stay as they are
        add(updates, "set-properties", "updates", tree(Maps.filterEntries(properties(next), entry -> !entry.getValue().equals(previous.configuration().get(entry.getKey())))));
        add(updates, "remove-properties", "removals", tree(Sets.difference(properties(previous).keySet(), properties(next).keySet())));
    }

    private static void add(ArrayNode updates, String action, String field, JsonNode value)
    {
        if (!value.isEmpty()) {
            updates.addObject().put("action", action).set(field, value);
        }
    }

    private Optional<ObjectNode> liveDomains()
    {
        ObjectNode json = UnityClient.object();
        domains.stream().filter(domain -> !domain.removed()).forEach(domain -> json.set(
                domain.domain(),
                ActionJson.parse(domain.domain(), domain.configuration()).<ObjectNode>deepCopy().retain("clusteringColumns", RowTracking.HIGH_WATER_MARK)));
        return Optional.of(json).filter(live -> !live.isEmpty());
    }

    private static Map<String, String> properties(Metadata metadata)
    {
        return Maps.filterEntries(metadata.configuration(), entry -> entry.getValue() != null && !DERIVED.matcher(entry.getKey()).matches());
    }

    private static ObjectNode toJson(Protocol protocol)
    {
        ObjectNode json = UnityClient.object().put("min-reader-version", protocol.minReaderVersion()).put("min-writer-version", protocol.minWriterVersion());
        json.set("reader-features", tree(protocol.readerFeatures()));
        return json.set("writer-features", tree(protocol.writerFeatures()));
    }

    private static JsonNode columns(Metadata metadata)
    {
        return hyphenate(ActionJson.parse("schemaString", metadata.schemaString()));
    }

    // The API spells a few keys of the log's schema differently; a field's metadata is the user's
    private static JsonNode hyphenate(JsonNode node)
    {
        if (node.isArray()) {
            return ActionJson.MAPPER.createArrayNode().addAll(node.valueStream().map(LogChanges::hyphenate).toList());
        }
        if (!node.isObject()) {
            return node;
        }
        ObjectNode json = UnityClient.object();
        node.forEachEntry((key, value) -> json.set(TYPE_KEYS.getOrDefault(key, key), key.equals("metadata") ? value : hyphenate(value)));
        return json;
    }

    private static void count(Map<String, Long> metrics, String change, DataFile file)
    {
        metrics.merge("num-files-" + change, 1L, Long::sum);
        metrics.merge("num-bytes-" + change, file.size(), Long::sum);
    }

    private static <T> Optional<T> first(List<Action> actions, Class<T> kind)
    {
        return actions.stream().filter(kind::isInstance).map(kind::cast).findFirst();
    }

    private static JsonNode tree(Object value)
    {
        return ActionJson.MAPPER.valueToTree(value);
    }
}
