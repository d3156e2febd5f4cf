package dev.silt.testing.unity;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.MoreCollectors;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.error.DeltaErrorCode;
import dev.silt.metadata.log.LogFile;
import dev.silt.testing.LogFixture;
import dev.silt.testing.ObservedFileSystem;
import dev.silt.testing.TestingSilt;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static org.assertj.core.api.Assertions.assertThat;

final class TestManagedTables
        extends UnityTest
{
    private static final Predicate<Http.Call> COMMIT = call -> call.body().contains("add-commit");
    private static final Http.Answer UNAVAILABLE = new Http.Answer(503, "");

    @Test
    void aCommitIsStagedRatifiedAndPublished()
            throws IOException
    {
        String table = create("AS SELECT 1 x");
        List<Http.Call> calls = proxy.during(() -> execute("INSERT INTO %s VALUES 2", table));

        LogFixture log = log(table);
        JsonNode proposed = ActionJson.parse("request", calls.stream().filter(COMMIT).collect(MoreCollectors.onlyElement()).body()).at("/updates/0/commit");
        Path staged = log.file("_staged_commits/" + proposed.path("file-name").asText());
        assertThat(log.commitFile(1)).hasSameBinaryContentAs(staged);
        assertThat(proposed.path("file-size").asLong()).isEqualTo(Files.size(staged));
        assertThat(proposed.path("timestamp")).isEqualTo(log.actions(1, "commitInfo").getFirst().path("inCommitTimestamp"));
        assertThat(calls).filteredOn(call -> call.path().endsWith("/metrics")).singleElement().asString().contains("\"num-files-added\":1");
        JsonNode loaded = unity.load(schema, table);
        assertThat(loaded.path("latest-table-version").asLong()).isEqualTo(1);
        assertThat(loaded.path("commits")).isEmpty();
        assertThat(log.actions(0, "protocol").getFirst().path("readerFeatures").toString()).contains("catalogManaged");
        assertThat(log.actions(0, "metaData").getFirst().at("/configuration/io.unitycatalog.tableId")).isEqualTo(loaded.at("/metadata/table-uuid"));
    }

    @Test
    void unpublishedCommitsAreReadAndBuiltOn()
    {
        String table = create("WITH (change_data_feed_enabled = true) AS SELECT 1 x");
        unpublished(() -> {
            execute("INSERT INTO %s VALUES 2, 3", table);
            execute("UPDATE %s SET x = 20 WHERE x = 2", in(rival, table));
            execute("MERGE INTO %s t USING (VALUES 3, 4) s (x) ON t.x = s.x WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (s.x)", table);
        });
        assertThat(log(table).commitFile(1)).doesNotExist();
        assertThat(unity.load(schema, table).path("commits")).hasSize(3);

        assertQuery("TABLE " + in(rival, table)).matches("VALUES 1, 20, 4");
        assertQuery("SELECT * FROM %s FOR VERSION AS OF 1", table).matches("VALUES 1, 2, 3");
        assertThat(rows("SELECT version FROM \"%s$history\" ORDER BY 1", table)).containsExactly("[0]", "[1]", "[2]", "[3]");
        assertThat(rows("SELECT x, _change_type FROM TABLE(%s.system.table_changes('%s', '%s', 2)) ORDER BY 1", catalog, schema, table)).containsExactly("[3, delete]", "[4, insert]");

        // A reader that cached the staged files goes on once they are published
        execute("INSERT INTO %s VALUES 5", table);
        assertThat(unity.load(schema, table).path("commits")).isEmpty();
        assertQuery("TABLE " + in(rival, table)).matches("VALUES 1, 20, 4, 5");
        assertThat(LongStream.rangeClosed(0, 4).mapToObj(version -> log(table).actions(version, "commitInfo").getFirst().path("inCommitTimestamp").asLong())).isSorted().doesNotHaveDuplicates();
    }

    @Test
    void theCatalogOutranksTheFolder()
            throws IOException
    {
        String table = create("AS SELECT 1 x");
        unpublished(() -> execute("INSERT INTO %s VALUES 2", table));
        LogFixture log = log(table);
        Files.writeString(log.commitFile(1), "{not what was ratified");
        Files.writeString(log.commitFile(2), "{never ratified");
        assertQuery("TABLE " + in(rival, table)).matches("VALUES 1, 2");

        // To report version 1 as published would lose it
        execute("INSERT INTO %s VALUES 3", table);
        assertThat(unity.load(schema, table).path("commits")).hasSize(2);
        assertQuery("TABLE " + in(rival, table)).matches("VALUES 1, 2, 3");
    }

    @Test
    void aMissingNewestCommitIsAnErrorAndNotAnOlderTable()
            throws IOException
    {
        String table = create("AS SELECT 1 x");
        execute("INSERT INTO %s VALUES 2", table);
        awaitUpkeep();
        Files.delete(log(table).commitFile(1));
        assertFails("TABLE " + in(rival, table)).hasMessageContaining("00000000000000000001.json is missing");
    }

    @Test
    void aWriterPublishesAFullBacklogAndCheckpointsOnlyWhatIsPublished()
    {
        String table = create("(x int) WITH (checkpoint_interval = 5)");
        unpublished(() -> {
            IntStream.rangeClosed(1, 10).forEach(value -> execute("INSERT INTO %s VALUES %s", table, value));
            assertFails("INSERT INTO %s VALUES 0", table).hasMessageContaining("cannot write");
        });
        assertThat(log(table).fileNames()).noneMatch(name -> name.contains("checkpoint."));

        assertThat(proxy.during(() -> execute("INSERT INTO %s VALUES 11", table))).filteredOn(COMMIT).hasSize(2);

        awaitUpkeep();
        assertThat(log(table).fileNames()).anyMatch(name -> name.startsWith(LogFile.prefix(11) + ".checkpoint."));
        assertQuery("SELECT sum(x) FROM " + in(rival, table)).matches("VALUES BIGINT '66'");
    }

    @Test
    void aLostRequestOrReplyCommitsOnce()
    {
        String table = create("AS SELECT 0 x");
        proxy.during(UnityProxy.first(COMMIT), _ -> Http.Answer.LOST, () -> execute("INSERT INTO %s VALUES 1", table));
        proxy.during(COMMIT, this::loseReply, () -> execute("INSERT INTO %s VALUES 2", table));
        // Another writer publishes the commit before its author can look
        proxy.during(UnityProxy.first(COMMIT), call -> {
            proxy.pass(call);
            execute("INSERT INTO %s VALUES 4", in(rival, table));
            return new Http.Answer(500, "{\"error\":{\"type\":\"CommitStateUnknownException\"}}");
        }, () -> execute("INSERT INTO %s VALUES 3", table));
        // Another writer takes the version of a request that never arrived
        proxy.during(UnityProxy.first(COMMIT), _ -> {
            execute("INSERT INTO %s VALUES 5", in(rival, table));
            return Http.Answer.LOST;
        }, () -> execute("INSERT INTO %s VALUES 6", table));

        assertQuery("TABLE " + table).matches("VALUES 0, 1, 2, 3, 4, 5, 6");
        assertThat(unity.load(schema, table).path("latest-table-version").asLong()).isEqualTo(6);
    }

    @Test
    void anUnknownOutcomeIsSaidAndKeepsTheFiles()
    {
        String table = create("AS SELECT 1 x");
        AtomicReference<Http.Call> delayed = new AtomicReference<>();
        // A refusal after a request that went unanswered proves nothing
        proxy.during(COMMIT, call -> delayed.compareAndSet(null, call) ? UNAVAILABLE : new Http.Answer(403, ""), () ->
                assertFails("INSERT INTO %s VALUES 2", table).hasErrorCode(DeltaErrorCode.DELTA_LAKE_COMMIT_STATE_UNKNOWN));
        assertQuery("TABLE " + table).matches("VALUES 1");

        proxy.pass(delayed.get()).json();
        assertQuery("TABLE " + table).matches("VALUES 1, 2");
    }

    @Test
    void aLostReplyToCreateIsNoFailure()
    {
        String table = newName();
        proxy.during(UnityProxy.first(call -> call.body().contains("table-type")), this::loseReply, () -> execute("CREATE TABLE %s AS SELECT 1 x", table));
        assertQuery("TABLE " + table).matches("VALUES 1");
    }

    @Test
    void ofTwoWritersOneWins()
    {
        String table = create("AS SELECT 1 x");
        racing("UPDATE %s SET x = 2".formatted(in(rival, table)), () -> assertFails("UPDATE %s SET x = 3", table).hasErrorCode(TRANSACTION_CONFLICT));
        racing("INSERT INTO %s VALUES 4".formatted(in(rival, table)), () -> execute("INSERT INTO %s VALUES 5", table));
        racing("ALTER TABLE %s ADD COLUMN y int".formatted(in(rival, table)), () -> assertFails("ALTER TABLE %s ADD COLUMN z int", table).hasErrorCode(TRANSACTION_CONFLICT));
        assertQuery("SELECT x FROM " + table).matches("VALUES 2, 4, 5");
        assertThat(unity.load(schema, table).at("/metadata/columns").findValuesAsText("name")).containsExactly("x", "y");
    }

    @Test
    void aCommitNeverLandsInTheTableThatTookTheName()
    {
        String table = create("AS SELECT 1 x");
        proxy.during(UnityProxy.first(COMMIT), call -> {
            execute("DROP TABLE " + in(rival, table));
            execute("CREATE TABLE %s AS SELECT 7 x", in(rival, table));
            return proxy.pass(call);
        }, () -> assertFails("INSERT INTO %s VALUES 2", table).hasMessageContaining("was dropped or renamed"));
        assertQuery("TABLE " + table).matches("VALUES 7");
    }

    @Test
    void theCatalogStaysInStepWithTheLog()
    {
        String table = create("(id int NOT NULL, tags map(varchar, array(row(a decimal(10, 2)))), old int) WITH (column_mapping_mode = 'name', extra_properties_list = ARRAY['a=1', 'b=2'])");
        for (String change : ImmutableList.of(
                "ADD COLUMN moment timestamp(6)",
                "RENAME COLUMN old TO new",
                "ALTER COLUMN new SET DATA TYPE bigint",
                "DROP COLUMN tags",
                "SET PROPERTIES clustered_by = ARRAY['id']",
                "SET PROPERTIES extra_properties = MAP(ARRAY['a', 'c', 'delta.enableRowTracking'], ARRAY[NULL, '3', 'true'])")) {
            execute("ALTER TABLE %s %s", table, change);
        }
        execute("COMMENT ON TABLE %s IS 'noted'", table);
        execute("INSERT INTO %s (id) VALUES 1, 2", table);

        JsonNode entry = unity.call("GET", "/tables/" + fullName(table), "");
        assertThat(entry.path("comment").asText()).isEqualTo("noted");
        assertThat(entry.path("columns").findValuesAsText("name")).containsExactly("id", "new", "moment");
        assertThat(entry.path("columns").findValuesAsText("type_name")).containsExactly("INT", "LONG", "TIMESTAMP_NTZ");
        assertThat(entry.path("properties").toString())
                .contains("\"b\":\"2\"", "\"c\":\"3\"", "delta.feature.timestampNtz", "lusteringColumns", "rowIdHighWaterMark\":\"1\"")
                .doesNotContain("\"a\":");
        assertQuery("SELECT id FROM " + in(rival, table)).matches("VALUES 1, 2");
    }

    @Test
    void replacingKeepsTheIdAndWhatTheCatalogRequires()
    {
        String table = create("WITH (partitioned_by = ARRAY['y'], extra_properties_list = ARRAY['a=1']) AS SELECT 1 x, 2 y");
        JsonNode before = unity.load(schema, table).path("metadata");
        execute("CREATE OR REPLACE TABLE %s AS SELECT 'new' x", table);

        JsonNode after = unity.load(schema, table).path("metadata");
        assertThat(after.path("table-uuid")).isEqualTo(before.path("table-uuid"));
        assertThat(after.path("partition-columns")).isEmpty();
        assertThat(after.path("properties").toString()).contains("io.unitycatalog.tableId", "delta.checkpointPolicy").doesNotContain("\"a\":");
        assertQuery("TABLE " + in(rival, table)).matches("VALUES 'new'");

        assertFails("CREATE TABLE plain (x int) WITH (deletion_vectors_enabled = false)").hasMessageContaining("requires delta.enableDeletionVectors = true");
        assertFails("ALTER TABLE %s SET PROPERTIES deletion_vectors_enabled = false", table).hasMessageContaining("requires delta.enableDeletionVectors = true");
        assertFails("ALTER TABLE %s SET PROPERTIES extra_properties = MAP(ARRAY['io.unitycatalog.tableId'], ARRAY[NULL])", table).hasMessageContaining("requires io.unitycatalog.tableId");
        execute(((String) scalar("SHOW CREATE TABLE " + table)).replace(table, newName()));
    }

    @Test
    void aTableReachedWithoutItsCatalogIsRefused()
    {
        String table = create("AS SELECT 1 x");
        String location = "file://" + folder(table);
        // Also from the server that has it cached, and beside a read by name
        for (String sql : ImmutableList.of(
                "SELECT * FROM TABLE(%s.system.read_table('%s'))".formatted(catalog, location),
                "SELECT * FROM TABLE(%s.system.read_table('%s', 0))".formatted(catalog, location),
                "SELECT * FROM %s, TABLE(%s.system.read_table('%s'))".formatted(table, catalog, location),
                "SELECT * FROM TABLE(delta.system.read_table('%s'))".formatted(location),
                "CALL system.register_table('%s', 'alias', '%s')".formatted(schema, location),
                "CALL delta.system.register_table('%s', '%s', '%s')".formatted(TestingSilt.SCHEMA, newName(), location))) {
            assertFails(sql).hasErrorCode(NOT_SUPPORTED).hasMessageContaining("only its catalog knows");
        }
        proxy.during(call -> call.path().contains("/delta/"), _ -> UNAVAILABLE, () -> assertFails("TABLE " + table).hasErrorCode(DeltaErrorCode.DELTA_LAKE_CATALOG_ERROR));
    }

    @Test
    void onlyTheMaintenanceThatTheProtocolAllowsRuns()
    {
        String table = create("AS SELECT 1 x");
        for (String sql : ImmutableList.of(
                "ALTER TABLE %2$s EXECUTE optimize",
                "ALTER TABLE %2$s EXECUTE vacuum",
                "CALL system.vacuum('%s', '%s', '7d')",
                "CALL system.clone_table('%1$s', 'copy', '%1$s', '%2$s')",
                "ANALYZE %2$s")) {
            assertFails(sql, schema, table).hasErrorCode(NOT_SUPPORTED).hasMessageContaining("not allowed on a catalog-managed table");
        }

        for (String command : ImmutableList.of("compact_log", "checkpoint")) {
            unpublished(() -> execute("INSERT INTO %s VALUES 2", table));
            execute("ALTER TABLE %s EXECUTE %s", table, command);
            assertThat(unity.load(schema, table).path("commits")).isEmpty();
        }
        assertThat(log(table).fileNames()).anyMatch(name -> name.endsWith("2.compacted.json")).anyMatch(name -> name.contains("4.checkpoint."));
        execute("ALTER TABLE %s EXECUTE restore(version => 0)", table);
        execute("ALTER TABLE %s EXECUTE verify", table);
        assertQuery("TABLE " + in(rival, table)).matches("VALUES 1");

        String external = create("WITH (location = '%s') AS SELECT 1 x", newFolder());
        execute("INSERT INTO %s VALUES 2", external);
        execute("ALTER TABLE %s EXECUTE optimize", external);
        execute("ALTER TABLE %s EXECUTE vacuum", external);
        assertQuery("SELECT count(DISTINCT \"$path\") FROM " + external).matches("VALUES BIGINT '1'");
    }

    @Test
    void theLogIsNeverCleanedUp()
            throws IOException
    {
        String table = create("WITH (checkpoint_interval = 2, extra_properties_list = ARRAY['delta.logRetentionDuration=interval 0 days']) AS SELECT 1 x");
        execute("INSERT INTO %s VALUES 2", table);
        for (int version = 0; version < 2; version++) {
            Files.setLastModifiedTime(log(table).commitFile(version), FileTime.from(Instant.EPOCH));
        }
        IntStream.rangeClosed(3, 5).forEach(value -> execute("INSERT INTO %s VALUES %s", table, value));
        awaitUpkeep();
        assertThat(log(table).fileNames()).anyMatch(name -> name.contains("4.checkpoint.")).contains(LogFile.prefix(0) + ".json");
    }

    private LogFixture log(String table)
    {
        return new LogFixture(Path.of(URI.create(unity.load(schema, table).at("/metadata/location").asText())));
    }

    /**
     * As if each writer stopped once its commit was ratified.
     */
    private void unpublished(Runnable writes)
    {
        silt.observing(new ObservedFileSystem.Listener()
        {
            @Override
            public void before(ObservedFileSystem.Request request)
            {
                if (request.kind() == ObservedFileSystem.Kind.WRITE && request.path().matches(".*/managed/.*/_delta_log/\\d+\\.json")) {
                    throw new IllegalStateException("The disk is full");
                }
            }
        }, () -> {
            writes.run();
            awaitUpkeep();
        });
    }

    private void racing(String winner, Runnable loser)
    {
        proxy.during(UnityProxy.first(COMMIT), call -> {
            execute(winner);
            return proxy.pass(call);
        }, loser);
    }

    private Http.Answer loseReply(Http.Call call)
    {
        proxy.pass(call);
        return Http.Answer.LOST;
    }
}
