package dev.silt.testing.fault;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.commit.CheckpointScheduler;
import dev.silt.testing.LogFixture;
import dev.silt.testing.S3Server;
import dev.silt.testing.SqlTest;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_BAD_DATA;
import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_FILESYSTEM_ERROR;
import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_SCHEMA;
import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_INVALID_TABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Input that is spelled oddly reads as a clean one does, and input that is damaged gives an error that names the file.
 */
final class TestOddInput
        extends SqlTest
{
    @Test
    void lineEndsChangeNothing()
            throws IOException
    {
        String clean = create("(id, part) WITH (partitioned_by = ARRAY['part'], change_data_feed_enabled = true, extra_properties_list = ARRAY['delta.enableInCommitTimestamps=true']) "
                + "AS VALUES (1, 'a'), (2, 'a'), (3, 'b')");
        execute("UPDATE %s SET id = 4 WHERE id = 1", clean);
        silt.awaitCheckpoints();
        List<UnaryOperator<String>> layouts = ImmutableList.of(String::strip, text -> text.replace("\n", "\r\n"), text -> "\n" + text.replace("\n", "\n \n\r\n"));
        for (UnaryOperator<String> layout : layouts) {
            String odd = newName();
            try (Stream<Path> files = Files.walk(folder(clean))) {
                for (Path file : files.filter(file -> Files.isRegularFile(file) && !file.toString().endsWith(".crc")).toList()) {
                    Path copy = folder(odd).resolve(folder(clean).relativize(file));
                    Files.createDirectories(copy.getParent());
                    Files.write(copy, file.toString().endsWith(".json") ? layout.apply(Files.readString(file)).getBytes(UTF_8) : Files.readAllBytes(file));
                }
            }
            for (String query : ImmutableList.of("TABLE %s", "SELECT * FROM %s FOR VERSION AS OF 0", "TABLE \"%s$history\"", "SELECT * FROM TABLE(system.table_changes('test', '%s'))")) {
                assertThat(rows(query, odd)).containsExactlyInAnyOrderElementsOf(rows(query, clean));
            }
            execute("DELETE FROM %s WHERE id = 2", odd);
            assertThat(rows("SELECT id FROM " + odd)).containsExactlyInAnyOrder("[3]", "[4]");
        }
    }

    @Test
    void locationsWithSlashesSpacesAndOtherLetters()
    {
        silt.createCatalog("odd", ImmutableMap.<String, String>builder().putAll(S3Server.shared().catalogProperties()).buildOrThrow());
        for (String parent : ImmutableList.of("file://" + silt.warehouse() + "-odd", S3Server.newLocation())) {
            for (String name : ImmutableList.of("plain", "two words+100%20", "größe 表😀")) {
                String location = parent + "/" + name;
                String table = "odd.test." + newName();
                execute("CREATE TABLE %s (id, part) WITH (location = '%s/', partitioned_by = ARRAY['part'], checkpoint_interval = 2) AS VALUES (1, 'ä b'), (2, 'ä b'), (3, 'ä b')", table, location);
                execute("DELETE FROM %s WHERE id = 1", table);

                String twin = newName();
                execute("CALL odd.system.register_table('test', '%s', '%s')", twin, location);
                execute("UPDATE odd.test.%s SET id = 4 WHERE id = 2", twin);
                silt.instance("odd", CheckpointScheduler.class).awaitAll();
                execute("CALL odd.system.flush_metadata_cache()");
                assertThat(rows("TABLE " + table)).containsExactlyInAnyOrder("[3, ä b]", "[4, ä b]");
                execute("DROP TABLE " + table);
                execute("DROP TABLE odd.test." + twin);
            }
        }
    }

    @Test
    void aPathThatNoStoreTakesIsADeltaError()
    {
        for (String path : ImmutableList.of("a%00b", "../".repeat(30) + "x", "unknown://x/y", "s3://[/y", "", ".", "x/", "%zz")) {
            String table = create("(id integer)");
            new LogFixture(folder(table)).commit("{\"add\":{\"path\":\"%s\",\"size\":100,\"partitionValues\":{}}}".formatted(path));
            assertFails("TABLE " + table).hasErrorCode(DELTA_LAKE_INVALID_TABLE, DELTA_LAKE_BAD_DATA, DELTA_LAKE_FILESYSTEM_ERROR).hasMessageContainingAll(table, "file");
        }
    }

    @Test
    void aTimeThatTrinoCannotHoldIsADeltaError()
    {
        String table = create("(id) WITH (change_data_feed_enabled = true, extra_properties_list = ARRAY['delta.enableInCommitTimestamps=true']) AS VALUES 1");
        LogFixture log = new LogFixture(folder(table));
        log.commit("{\"commitInfo\":{\"inCommitTimestamp\":%s}}".formatted(Long.MAX_VALUE), LogFixture.line("add", log.actions(0, "add").getFirst().put("modificationTime", Long.MAX_VALUE)));
        assertThat(rows("TABLE " + table)).containsExactly("[1]");
        assertFails("SELECT \"$file_modified_time\" FROM " + table).hasErrorCode(DELTA_LAKE_INVALID_TABLE).hasMessageContainingAll(table, "file", "out of range");
    }

    @Test
    void aBadSchemaInAChecksumIsIgnoredAndInACommitNamed()
            throws IOException
    {
        String table = create("(id) AS VALUES 1");
        silt.awaitCheckpoints();
        LogFixture log = new LogFixture(folder(table));
        Path checksum = log.file("%020d.crc".formatted(0));
        Files.writeString(checksum, Files.readString(checksum).replace("integer", "number"));
        assertThat(rows("TABLE rival.test." + table)).containsExactly("[1]");

        log.commit(LogFixture.line("metaData", log.actions(0, "metaData").getFirst()).replace("integer", "number"));
        log.commit("{\"commitInfo\":{}}");
        assertFails("TABLE rival.test." + table).hasErrorCode(DELTA_LAKE_INVALID_SCHEMA).hasMessageContaining(log.commitFile(1).toString());
    }
}
