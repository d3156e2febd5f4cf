package dev.silt.testing.history;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.Metadata;
import dev.silt.testing.LogFixture;
import dev.silt.testing.SqlTest;
import io.trino.Session;
import io.trino.spi.type.TimeZoneKey;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static com.google.common.collect.Iterables.getOnlyElement;

/**
 * For tests that write a table's log line by line, as other engines would.
 */
abstract class WrittenLogTest
        extends SqlTest
{
    static final String LEGACY_PROTOCOL = "{\"protocol\":{\"minReaderVersion\":2,\"minWriterVersion\":5}}";
    static final String STAMPED_PROTOCOL = "{\"protocol\":{\"minReaderVersion\":1,\"minWriterVersion\":7,\"writerFeatures\":[\"inCommitTimestamp\"]}}";
    static final Map<String, String> FEED_ON = ImmutableMap.of("delta.enableChangeDataFeed", "true");
    static final String ID = field("id", "integer");

    /**
     * A table with no commit yet, in the folder where the catalog will find it.
     */
    final class Table
    {
        final String name = newName();
        final LogFixture log = new LogFixture(folder(name));

        Table commit(String... lines)
        {
            log.commit(lines);
            return this;
        }

        Table commitAt(String fileTime, String... lines)
                throws IOException
        {
            log.commit(lines);
            Files.setLastModifiedTime(log.commitFile(log.latestVersion()), FileTime.from(Instant.parse(fileTime)));
            return this;
        }

        /**
         * Stores the rows of a query as one file, and gives the body of an action on it.
         */
        ObjectNode file(String query)
                throws IOException
        {
            String scratch = create("AS " + query);
            String path = getOnlyElement(new LogFixture(folder(scratch)).actions(0, "add")).get("path").asText();
            Path copy = Files.copy(folder(scratch).resolve(path), Files.createDirectories(log.table()).resolve(newName() + ".parquet"));
            return entry(copy.getFileName().toString()).put("size", Files.size(copy));
        }

        @Override
        public String toString()
        {
            return name;
        }
    }

    /**
     * The body of an action on a file that does not exist.
     */
    static ObjectNode entry(String path)
    {
        ObjectNode body = ActionJson.MAPPER.createObjectNode().put("path", path).put("size", 100).put("modificationTime", 1).put("dataChange", true);
        body.putObject("partitionValues");
        return body;
    }

    static ObjectNode inPartition(ObjectNode file, String column, String value)
    {
        file.putObject("partitionValues").put(column, value);
        return file;
    }

    static String add(ObjectNode file)
    {
        return LogFixture.line("add", file);
    }

    static String remove(ObjectNode file)
    {
        return LogFixture.line("remove", file);
    }

    static String info(String fields, Object... arguments)
    {
        return "{\"commitInfo\":{" + fields.replace('\'', '"').formatted(arguments) + "}}";
    }

    static String field(String name, String type)
    {
        return "{\"name\":\"%s\",\"type\":%s,\"nullable\":true,\"metadata\":{}}".formatted(name, type.startsWith("{") ? type : '"' + type + '"');
    }

    static String mapped(String name, String type, String physicalName, int id)
    {
        return field(name, type).replace("{}}", "{\"delta.columnMapping.physicalName\":\"%s\",\"delta.columnMapping.id\":%s}}".formatted(physicalName, id));
    }

    static String struct(String... fields)
    {
        return "{\"type\":\"struct\",\"fields\":[%s]}".formatted(String.join(",", fields));
    }

    static String metadata(Map<String, String> configuration, String... fields)
    {
        return metadata(configuration, ImmutableList.of(), fields);
    }

    static String metadata(Map<String, String> configuration, List<String> partitionColumns, String... fields)
    {
        return ActionJson.toLine(new Metadata("table-id", Optional.empty(), struct(fields), partitionColumns, configuration, "{}")).toString();
    }

    /**
     * The versions of the commits that an action opens.
     */
    List<Long> commitsRead(Table table, Runnable action)
    {
        return requests(table.log.table(), action).stream()
                .filter(request -> request.matches("READ _delta_log/\\d{20}\\.json"))
                .map(request -> Long.parseLong(request.replaceAll("\\D", "")))
                .sorted()
                .toList();
    }

    /**
     * A table with the versions 10 and 11, whose earlier ones are gone. Version n inserted n.
     */
    String cleanedTable()
    {
        String table = create("(id integer)");
        for (int version = 1; version <= 11; version++) {
            execute("INSERT INTO %s VALUES %s", table, version);
        }
        silt.awaitCheckpoints();
        new LogFixture(folder(table)).deleteBefore(10);
        return table;
    }

    Session inZone(String zone)
    {
        return Session.builder(silt.runner().getDefaultSession()).setTimeZoneKey(TimeZoneKey.getTimeZoneKey(zone)).build();
    }
}
