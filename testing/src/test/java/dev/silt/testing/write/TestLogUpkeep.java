package dev.silt.testing.write;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.action.DeletionVectorDescriptor;
import dev.silt.metadata.action.DomainMetadata;
import dev.silt.metadata.action.Protocol;
import dev.silt.metadata.action.SetTransaction;
import dev.silt.metadata.action.Sidecar;
import dev.silt.metadata.checkpoint.Checkpoint;
import dev.silt.metadata.commit.CheckpointScheduler;
import dev.silt.metadata.commit.StorageCommitter;
import dev.silt.metadata.commit.Transaction;
import dev.silt.metadata.commit.Transactions;
import dev.silt.metadata.index.FileGroup;
import dev.silt.metadata.log.LogListing;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.skipping.FileFilter;
import dev.silt.metadata.skipping.FileTotals;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.metadata.snapshot.SnapshotCache;
import dev.silt.metadata.storage.DurableLocalFileSystem;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.metadata.storage.TableStore;
import dev.silt.testing.LogFixture;
import dev.silt.testing.ObservedFileSystem;
import io.airlift.units.DataSize;
import io.trino.filesystem.local.LocalFileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

final class TestLogUpkeep
        extends WriteTest
{
    @ParameterizedTest
    @ValueSource(strings = {"classic", "v2"})
    void checkpointsKeepTombstonesTransactionsDomainsAndTags(String policy)
    {
        String table = create("(x) WITH (checkpoint_interval = 3, %s) AS VALUES 1, 2, 3", properties("delta.checkpointPolicy=" + policy, "delta.feature.domainMetadata=supported"));
        ObjectNode add = committed(table, "add").getFirst().put("dataChange", false);
        add.putObject("tags").put("origin", "elsewhere");
        log(table).commit(
                LogFixture.line("add", add),
                LogFixture.line("txn", new SetTransaction("stream", 7, OptionalLong.empty()).toJson()),
                LogFixture.line("domainMetadata", new DomainMetadata("kept", "{}", false).toJson()),
                LogFixture.line("domainMetadata", new DomainMetadata("gone", "{}", true).toJson()));
        execute("DELETE FROM %s WHERE x = 1", table);
        String firstVector = committed(table, "add").getFirst().at("/deletionVector/pathOrInlineDv").textValue();
        execute("DELETE FROM %s WHERE x = 2", table);
        insert(table, 4, 6);
        log(table).deleteBefore(6);

        TableStore store = store(table);
        Checkpoint checkpoint = Checkpoint.open(store, LogListing.from(store, 0).checkpoints().get(6L));
        assertThat(checkpoint.tableActions()).contains(new SetTransaction("stream", 7, OptionalLong.empty()))
                .filteredOn(DomainMetadata.class::isInstance).containsExactly(new DomainMetadata("kept", "{}", false));
        assertThat(checkpoint.chunks(store, true, 0).flatMap(chunk -> new FileGroup(chunk).addFiles()).toList()).hasSize(4).anyMatch(file -> file.tags().equals(Map.of("origin", "elsewhere")));
        List<Optional<String>> tombstones = new ArrayList<>();
        checkpoint.forEachTombstone(store, remove -> tombstones.add(remove.file().deletionVector().map(DeletionVectorDescriptor::pathOrInlineDv)));
        assertThat(tombstones).containsExactlyInAnyOrder(Optional.empty(), Optional.of(firstVector));
        assertThat(storedColumns(log(table).file(checkpointName(6))).contains("checkpointMetadata.version")).isEqualTo(policy.equals("v2"));
        assertThat(checkpoint.tableActions().stream().anyMatch(Sidecar.class::isInstance)).isEqualTo(policy.equals("v2"));
        assertQuery("TABLE rival.test." + table).matches("VALUES 3, 4, 5, 6");
        assertKernelAgrees(table);
    }

    @Test
    void checkpointsKeepAFileThatARestoreAddsBeforeItRemoves()
    {
        String table = create("(x) WITH (checkpoint_interval = 4) AS VALUES 1, 2, 3");
        execute("DELETE FROM %s WHERE x = 1", table);
        ObjectNode restored = committed(table, "add").getFirst();
        execute("DELETE FROM %s WHERE x = 2", table);
        ObjectNode undone = committed(table, "add").getFirst().put("deletionTimestamp", System.currentTimeMillis());
        log(table).commit(LogFixture.line("add", restored), LogFixture.line("remove", undone));
        insert(table, 4, 4);
        log(table).deleteBefore(4);
        assertQuery("TABLE rival.test." + table).matches("VALUES 2, 3, 4");
        assertKernelAgrees(table);
    }

    @Test
    void vectorsAndCheckpointsOfALocationWithATrailingSlashAreFound()
    {
        String table = create("(x) WITH (checkpoint_interval = 1) AS VALUES 1, 2, 3");
        String slashed = newName();
        execute("CALL system.register_table('test', '%s', 'file://%s/')", slashed, folder(table));
        execute("DELETE FROM %s WHERE x = 1", slashed);
        assertThat(committed(table, "add").getFirst().has("deletionVector")).isTrue();
        log(table).deleteBefore(1);
        assertQuery("TABLE " + table).matches("VALUES 2, 3");
        assertKernelAgrees(table);
    }

    @Test
    void checkpointsKeepAnAbsentVectorOffsetAbsent()
    {
        String table = create("(x) WITH (checkpoint_interval = 2) AS VALUES 1");
        DeletionVectorDescriptor inline = new DeletionVectorDescriptor("i", "wi5b=000010000siXQKl0rr91000f55c8Xg0@@D72lkbi5=-{L", OptionalInt.empty(), 40, 6);
        DataFile file = new DataFile("restored.parquet", 1, 0, Map.of()).withDeletionVector(Optional.of(inline));
        log(table).commit(LogFixture.line("remove", new AddFile(file, Optional.empty()).toRemove(System.currentTimeMillis(), true).toJson()));
        insert(table, 2, 2);
        List<DataFile> tombstones = new ArrayList<>();
        Checkpoint.open(store(table), LogListing.from(store(table), 0).checkpoints().get(2L)).forEachTombstone(store(table), remove -> tombstones.add(remove.file()));
        assertThat(tombstones).containsExactly(file);
    }

    @Test
    void checkpointsWithOnlyTypedStatisticsStillSkipFiles()
    {
        String row = "SELECT %1$s id, DATE '2020-01-0%1$s' p, CAST(ROW('v%1$s', %1$s.25) AS row(s varchar, d decimal(20, 2))) r, TIMESTAMP '2020-01-0%1$s 00:00:00.000001 UTC' t, ARRAY[1] a";
        String table = create("WITH (checkpoint_interval = 2, partitioned_by = ARRAY['p'], %s) AS %s",
                properties("delta.checkpoint.writeStatsAsJson=false", "delta.checkpoint.writeStatsAsStruct=true"), row.formatted(1));
        execute("INSERT INTO %s %s", table, row.formatted(2));
        execute("INSERT INTO %s %s", table, row.formatted(3));
        log(table).deleteBefore(2);
        assertThat(storedColumns(log(table).file(checkpointName(2))))
                .contains("add.stats_parsed.numRecords", "add.stats_parsed.maxValues.r.d", "add.stats_parsed.nullCount.a", "add.partitionValues_parsed.p")
                .doesNotContain("add.stats");
        for (String filter : List.of("id = 2", "r.s = 'v2'", "r.d = 2.25", "t = TIMESTAMP '2020-01-02 00:00:00.000001 UTC'")) {
            assertThat(dataFilesRead(folder(table), "SELECT * FROM rival.test.%s WHERE %s", table, filter)).singleElement().asString().contains("2020-01-02");
        }
        assertKernelAgrees(table);
    }

    @Test
    void hadoopsChecksumOfTheLastCheckpointDoesNotGoStale()
            throws IOException
    {
        String table = create("(x) WITH (checkpoint_interval = 1) AS VALUES 0");
        Path checksum = Files.writeString(log(table).file("._last_checkpoint.crc"), "of older content");
        insert(table, 1, 1);
        assertThat(checksum).doesNotExist();
    }

    @Test
    void aFailedCheckpointIsCountedAndTriedAgain()
    {
        String table = create("(x) WITH (checkpoint_interval = 2) AS VALUES 0");
        CheckpointScheduler scheduler = silt.instance("delta", CheckpointScheduler.class);
        long failures = scheduler.getFailedCheckpoints();
        silt.observing(request -> {
            if (request.path().contains(table) && request.path().contains(".checkpoint.")) {
                throw new IOException("Quota exceeded");
            }
        }, () -> insert(table, 1, 2));
        assertThat(scheduler.getFailedCheckpoints()).isEqualTo(failures + 1);
        assertThat(scheduler.getLastFailure()).contains(table, "Quota exceeded");
        insert(table, 3, 3);
        assertThat(log(table).fileNames()).contains(checkpointName(3)).doesNotContain(checkpointName(2));
    }

    @Test
    void statementsDoNotWaitForUpkeep()
    {
        String table = create("(x) WITH (checkpoint_interval = 1) AS VALUES 0");
        silt.awaitCheckpoints();
        CountDownLatch release = new CountDownLatch(1);
        silt.observing(request -> {
            if (request.path().contains(table) && request.kind() == ObservedFileSystem.Kind.WRITE && request.path().matches(".*(\\.crc|checkpoint.*)")) {
                Uninterruptibles.awaitUninterruptibly(release, Duration.ofMinutes(1));
            }
        }, () -> {
            execute("INSERT INTO %s VALUES 1", table);
            execute("INSERT INTO %s VALUES 2", table);
            assertThat(new LogFixture(folder(table)).fileNames()).noneMatch(name -> name.contains("checkpoint") || name.endsWith("1.crc"));
            release.countDown();
        });
        assertThat(log(table).fileNames()).contains(checkpointName(2), "%020d.crc".formatted(1), "%020d.crc".formatted(2));
    }

    @Test
    void upkeepThatFallsBehindStaysBounded()
    {
        String table = create("(x integer)");
        CheckpointScheduler scheduler = new CheckpointScheduler(10);
        SnapshotCache snapshots = new SnapshotCache(DataSize.valueOf("16MB"));
        Transactions transactions = new Transactions(snapshots, new StorageCommitter(), scheduler);
        CountDownLatch release = new CountDownLatch(1);
        TableStore store = new TableStore(new ObservedFileSystem(new DurableLocalFileSystem(Path.of("/")), request -> {
            if (request.kind() == ObservedFileSystem.Kind.WRITE && request.path().endsWith(".crc")) {
                Uninterruptibles.awaitUninterruptibly(release, Duration.ofMinutes(5));
            }
        }), store(table).root());
        for (int i = 1; i <= 120; i++) {
            transactions.commit(store, Transaction.append(snapshots.latest(store), List.of(new AddFile(new DataFile(i + ".parquet", 1, 0, Map.of()), Optional.empty()))));
        }
        release.countDown();
        scheduler.awaitAll();
        assertThat(scheduler.getCompletedCheckpoints()).isEqualTo(1);
        assertThat(log(table).fileNames()).contains(checkpointName(120), "%020d.crc".formatted(100), "%020d.crc".formatted(120)).doesNotContain("%020d.crc".formatted(110));
    }

    @Test
    void aSnapshotFromAChecksumKeepsItsDomains()
    {
        String table = create("(x) WITH (%s) AS VALUES 0, 1", properties("delta.enableRowTracking=true"));
        assertThat(log(table).file("%020d.crc".formatted(0))).exists();
        execute("INSERT INTO rival.test.%s VALUES 2", table);
        assertThat(scalar("SELECT \"$row_id\" FROM %s WHERE x = 2", table)).isEqualTo(2L);
    }

    @Test
    void checksumsAgreeWithTheLog()
            throws IOException
    {
        String table = create("(x) WITH (checkpoint_interval = 6) AS VALUES 1, 2");
        execute("UPDATE %s SET x = 3 WHERE x = 2", table);
        execute("DELETE FROM %s WHERE x = 3", table);
        log(table).commit("{\"commitInfo\":{}}");
        insert(table, 4, 4);
        // Restates every file, which no increment can follow
        execute("ALTER TABLE %s SET PROPERTIES %s", table, properties("delta.enableRowTracking=true"));
        insert(table, 6, 7);
        for (long version : List.of(0, 1, 2, 4, 6, 7)) {
            Snapshot snapshot = new SnapshotCache(DataSize.valueOf("16MB")).at(store(table), version);
            FileTotals totals = FileTotals.of(store(table), snapshot.files(store(table), FileFilter.ALL));
            JsonNode checksum = ActionJson.parse("checksum", Files.readString(log(table).file("%020d.crc".formatted(version))));
            assertThat(List.of(checksum.get("numFiles").longValue(), checksum.get("tableSizeBytes").longValue())).containsExactly(totals.files(), totals.bytes());
        }
        assertThat(log(table).file("%020d.crc".formatted(5))).doesNotExist();
        assertKernelAgrees(table);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aChecksumLeftByADeletedCommitIsNotBuiltOn(boolean redoneByUs)
            throws IOException
    {
        String table = create("(x) AS VALUES 0");
        insert(table, 1, 1);
        Files.delete(log(table).commitFile(1));
        Files.setLastModifiedTime(log(table).file("%020d.crc".formatted(1)), FileTime.from(Instant.now().minusSeconds(60)));
        if (redoneByUs) {
            execute("DELETE FROM " + table);
            assertThat(log(table).file("%020d.crc".formatted(1))).content().contains("\"numFiles\":0,");
        }
        else {
            log(table).commit(LogFixture.line("remove", log(table).actions(0, "add").getFirst()));
        }
        insert(table, 2, 2);
        assertThat(log(table).file("%020d.crc".formatted(2))).content().contains("\"numFiles\":1,");
    }

    @Test
    void aCommitThatLostItsLastLineIsNotCheckpointed()
            throws IOException
    {
        String table = create("(x) WITH (checkpoint_interval = 3) AS VALUES 0");
        insert(table, 1, 2);
        Files.write(log(table).commitFile(1), Files.readAllLines(log(table).commitFile(1)).subList(0, 1));
        silt.instance("delta", SnapshotCache.class).invalidateAll();
        insert(table, 3, 3);
        assertThat(log(table).fileNames()).doesNotContain(checkpointName(3));
        assertThat(silt.instance("delta", CheckpointScheduler.class).getLastFailure()).contains(table, ".crc");
    }

    @Test
    void checksumsNeverReadTheFileList()
    {
        String table = create("(x) WITH (checkpoint_interval = 3) AS VALUES 0");
        insert(table, 1, 3);
        silt.instance("delta", SnapshotCache.class).invalidateAll();
        assertThat(requests(folder(table), () -> insert(table, 4, 4))).contains("WRITE _delta_log/%020d.crc".formatted(4)).noneMatch(request -> request.contains("checkpoint.parquet"));
    }

    @Test
    void cleanUpKeepsEveryVersionWithinTheRetention()
    {
        String table = create("(x) WITH (checkpoint_interval = 2, %s) AS VALUES 0", properties("delta.logRetentionDuration=interval 2 days", "delta.checkpointPolicy=v2"));
        insert(table, 1, 7);
        age(table, 5, Duration.ofDays(3));
        insert(table, 8, 8);
        // Version 5 was current at the cutoff, and needs the checkpoint of version 4
        assertThat(log(table).fileNames()).contains(checkpointName(4), "%020d.json".formatted(4)).noneMatch(name -> name.matches("0*[0-3]\\..*"));
        assertThat(log(table).file("_sidecars").toFile().list()).hasSize(3);
        assertThat(scalar("SELECT sum(x) FROM rival.test.%s FOR VERSION AS OF 5", table)).isEqualTo(15L);
        assertKernelAgrees(table);
    }

    @Test
    void cleanUpCanBeTurnedOffAndWaitsForTheRetention()
    {
        Map.of("delta.enableExpiredLogCleanup=false", 40, "delta.enableExpiredLogCleanup=true", 29).forEach((property, days) -> {
            String table = create("(x) WITH (checkpoint_interval = 2, %s) AS VALUES 0", properties(property));
            insert(table, 1, 3);
            age(table, 3, Duration.ofDays(days));
            insert(table, 4, 4);
            assertThat(log(table).commitFile(0)).exists();
        });
    }

    @Test
    void protectedHistoryIsDeletedAllAtOnceOrNotAtAll()
    {
        String table = foreign(List.of(Field.of("x", "integer")), List.of(), Map.of("delta.checkpointInterval", "2", "delta.requireCheckpointProtectionBeforeVersion", "4"),
                new Protocol(1, 7, Set.of(), Set.of("checkpointProtection")));
        insert(table, 1, 3);
        age(table, 3, Duration.ofDays(40));
        insert(table, 4, 4);
        assertThat(log(table).commitFile(0)).exists();
        age(table, 4, Duration.ofDays(40));
        insert(table, 5, 6);
        assertThat(log(table).fileNames().getFirst()).isEqualTo(checkpointName(4));
    }

    @Test
    void historyHasSparksNamesAndMetrics()
    {
        String table = create("(x, n) AS VALUES (1, 0), (2, 0), (3, 0), (4, 0), (5, 0), (6, 0)");
        String merge = "MERGE INTO %s t USING (VALUES 3, 4, 9) s(x) ON t.x = s.x ";
        assertHistory(table, "INSERT INTO %s VALUES (7, 0), (8, 0)", "WRITE", Map.of("numFiles", 1, "numOutputRows", 2));
        assertHistory(table, "DELETE FROM %s WHERE x = 1", "DELETE", Map.of("numDeletedRows", 1, "numDeletionVectorsAdded", 1, "numRemovedFiles", 0, "numAddedFiles", 0));
        assertHistory(table, "UPDATE %s SET n = 1 WHERE x = 2", "UPDATE", Map.of("numUpdatedRows", 1, "numDeletionVectorsUpdated", 1, "numAddedFiles", 1));
        assertHistory(table, merge + "WHEN MATCHED AND s.x = 3 THEN DELETE", "MERGE", Map.of("numTargetRowsDeleted", 1));
        assertHistory(table, merge + "WHEN MATCHED THEN UPDATE SET n = 1 WHEN NOT MATCHED THEN INSERT VALUES (s.x, 0)", "MERGE", Map.of("numTargetRowsUpdated", 1, "numTargetRowsInserted", 2));
        assertHistory(table, "MERGE INTO %1$s t USING %1$s s ON t.x = s.x + 4 WHEN MATCHED THEN UPDATE SET n = 2", "MERGE", Map.of("numTargetRowsUpdated", 4));
        assertHistory(table, "DELETE FROM %s", "DELETE", Map.of("numDeletedRows", 8));
    }

    private void assertHistory(String table, String sql, String operation, Map<String, Integer> metrics)
    {
        execute(sql, table);
        ObjectNode info = commitInfo(table);
        assertThat(info.get("operation").textValue()).isEqualTo(operation);
        metrics.forEach((name, value) -> assertThat(info.get("operationMetrics").path(name).textValue()).as(name).isEqualTo(value.toString()));
    }

    private void insert(String table, int first, int last)
    {
        for (int x = first; x <= last; x++) {
            execute("INSERT INTO %s VALUES %s", table, x);
            silt.awaitCheckpoints();
        }
    }

    /**
     * Backdates the commits up to a version, and all sidecars.
     */
    private void age(String table, long lastVersion, Duration age)
    {
        LogFixture log = log(table);
        Stream<java.io.File> sidecars = Stream.ofNullable(log.file("_sidecars").toFile().listFiles()).flatMap(Arrays::stream);
        Stream.concat(LongStream.rangeClosed(0, lastVersion).mapToObj(version -> log.commitFile(version).toFile()), sidecars)
                .forEach(file -> assertThat(file.setLastModified(System.currentTimeMillis() - age.toMillis())).isTrue());
        silt.instance("delta", SnapshotCache.class).invalidateAll();
    }

    private TableStore store(String table)
    {
        return new TableStore(new LocalFileSystem(Path.of("/")), new TableRoot(folder(table).toString()));
    }

    private static String checkpointName(long version)
    {
        return "%020d.checkpoint.parquet".formatted(version);
    }
}
