package dev.silt.testing.write;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.action.Metadata;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.schema.SchemaJson;
import dev.silt.testing.KernelReader;
import dev.silt.testing.LogFixture;
import dev.silt.testing.ObservedFileSystem;
import dev.silt.testing.SqlTest;
import dev.silt.testing.TestingSilt;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Shorthands for tests that look at what a write left in storage.
 */
abstract class WriteTest
        extends SqlTest
{
    static final String UPSERT = "MERGE INTO %%s t USING (VALUES %s) s(id) ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = n + 1 WHEN NOT MATCHED THEN INSERT (id, n) VALUES (s.id, 0)";

    /**
     * Table properties as a part of WITH, from pairs such as {@code delta.appendOnly=true}.
     */
    static String properties(String... entries)
    {
        return Arrays.stream(entries).map(entry -> "'" + entry + "'").collect(joining(", ", "extra_properties_list = ARRAY[", "]"));
    }

    LogFixture log(String table)
    {
        silt.awaitCheckpoints();
        return new LogFixture(folder(table));
    }

    /**
     * The latest commit's actions of one kind.
     */
    List<ObjectNode> committed(String table, String kind)
    {
        return log(table).actions(log(table).latestVersion(), kind);
    }

    ObjectNode commitInfo(String table)
    {
        return committed(table, "commitInfo").getFirst();
    }

    JsonNode statistics(String table)
    {
        return ActionJson.parse("stats", getOnlyElement(committed(table, "add")).get("stats").textValue());
    }

    /**
     * A table as another engine would create it.
     */
    String foreign(List<Field> fields, List<String> partitionColumns, Map<String, String> configuration, Protocol protocol)
    {
        String table = newName();
        log(table).commit(LogFixture.line("protocol", protocol.toJson()), LogFixture.line("metaData", Metadata.create(SchemaJson.write(fields), partitionColumns, configuration).toJson()));
        return table;
    }

    /**
     * Commits a change to the metadata of a table's first version, as another engine would.
     */
    void setProperties(String table, Map<String, String> properties)
    {
        ObjectNode metadata = log(table).actions(0, "metaData").getFirst();
        properties.forEach(metadata.withObjectProperty("configuration")::put);
        log(table).commit(LogFixture.line("metaData", metadata));
    }

    Path file(String table, JsonNode action)
    {
        return folder(table).resolve(URI.create(action.get("path").textValue()).getPath());
    }

    /**
     * The rows of any Parquet file, through a table that has only that file.
     */
    String tableOver(Path file, Field... fields)
    {
        String table = foreign(List.of(fields), List.of(), Map.of(), new Protocol(1, 2));
        log(table).commit(LogFixture.line("add", new AddFile(new DataFile(file.toUri().toString(), file.toFile().length(), 0, Map.of()), Optional.empty()).toJson()));
        return table;
    }

    static org.apache.parquet.format.FileMetaData footer(Path file)
    {
        try {
            byte[] bytes = Files.readAllBytes(file);
            int length = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(bytes.length - 8);
            return org.apache.parquet.format.Util.readFileMetaData(new ByteArrayInputStream(bytes, bytes.length - 8 - length, length));
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static List<String> storedColumns(Path file)
    {
        return footer(file).getRow_groups().getFirst().getColumns().stream().map(column -> String.join(".", column.getMeta_data().getPath_in_schema())).toList();
    }

    /**
     * Runs the other server's statements just before ours writes its commit.
     */
    void race(String table, String ours, String... theirs)
    {
        onFirst(table, TestingSilt::isCommit, () -> Arrays.stream(theirs).forEach(statement -> execute(statement, "rival.test." + table)), ours);
    }

    void assertLoses(String table, String ours, String reason, String... theirs)
    {
        assertTrinoExceptionThrownBy(() -> race(table, ours, theirs)).hasErrorCode(TRANSACTION_CONFLICT).hasMessageContainingAll(table, reason, "run the statement again");
    }

    void onFirst(String table, Predicate<ObservedFileSystem.Request> trigger, Runnable interruption, String statement)
    {
        silt.interrupting(table, trigger, interruption, () -> execute(statement, table));
    }

    void assertRows(String table, String rows)
    {
        assertQuery("TABLE " + table).matches("VALUES " + rows);
        assertKernelAgrees(table);
    }

    void assertRefusedWithoutWriting(String table, String sql, String reason)
    {
        assertThat(requests(folder(table), () -> assertFails(sql, table).hasMessageContainingAll(table, reason))).noneMatch(request -> request.startsWith("WRITE"));
    }

    void assertKernelAgrees(String table)
    {
        silt.awaitCheckpoints();
        assertThat(KernelReader.rows(folder(table))).isEqualTo(KernelReader.rows(execute("TABLE " + table)));
    }
}
