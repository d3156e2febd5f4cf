package dev.silt.testing.ddl;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.silt.metadata.action.ActionJson;
import dev.silt.testing.KernelReader;
import dev.silt.testing.LogFixture;
import dev.silt.testing.SqlTest;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Looks at what a statement left in a table's log.
 */
abstract class DdlTest
        extends SqlTest
{
    protected LogFixture log(String table)
    {
        return new LogFixture(folder(table));
    }

    protected List<ObjectNode> lastCommit(String table, String kind)
    {
        return log(table).actions(log(table).latestVersion(), kind);
    }

    /**
     * The latest action of a kind.
     */
    protected ObjectNode current(String table, String kind)
    {
        for (long version = log(table).latestVersion(); ; version--) {
            List<ObjectNode> actions = log(table).actions(version, kind);
            if (!actions.isEmpty()) {
                return actions.getFirst();
            }
        }
    }

    protected Map<String, String> configuration(String table)
    {
        return current(table, "metaData").get("configuration").propertyStream().collect(toImmutableMap(Map.Entry::getKey, entry -> entry.getValue().asText()));
    }

    protected JsonNode fields(String table)
    {
        return ActionJson.parse("schema", current(table, "metaData").get("schemaString").asText()).get("fields");
    }

    /**
     * Such as {@code 3/7 [deletionVectors] [appendOnly, deletionVectors]}.
     */
    protected String protocol(String table)
    {
        ObjectNode protocol = current(table, "protocol");
        return protocol.get("minReaderVersion") + "/" + protocol.get("minWriterVersion") + Stream.of("readerFeatures", "writerFeatures")
                .filter(protocol::has)
                .map(key -> " " + protocol.get(key).valueStream().map(JsonNode::asText).sorted().toList())
                .collect(joining());
    }

    protected void alter(String table, String change)
    {
        execute("ALTER TABLE " + table + " " + change);
    }

    protected static String setExtra(String key, String value)
    {
        return "SET PROPERTIES extra_properties = MAP(ARRAY['%s'], ARRAY['%s'])".formatted(key, value);
    }

    /**
     * The change fails, and commits nothing.
     */
    protected void assertRefused(String table, String change, String reason)
    {
        long version = log(table).latestVersion();
        assertFails("ALTER TABLE " + table + " " + change).hasMessageContaining(table).hasMessageContaining(reason);
        assertThat(log(table).latestVersion()).isEqualTo(version);
    }

    /**
     * Both Silt and Delta Kernel read these rows.
     */
    protected void assertRows(String table, String expected)
    {
        assertQuery("TABLE " + table).matches(expected);
        assertThat(KernelReader.rows(folder(table))).isEqualTo(KernelReader.rows(execute("TABLE " + table)));
    }

    /**
     * Commits the table's metadata as another writer changed it.
     */
    protected void editMetadata(String table, Consumer<ObjectNode> edit)
    {
        ObjectNode metadata = current(table, "metaData");
        edit.accept(metadata);
        log(table).commit(LogFixture.line("metaData", metadata));
    }
}
