package dev.silt.testing.maintenance;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Sets;
import dev.silt.testing.LogFixture;
import dev.silt.testing.ObservedFileSystem;
import io.trino.spi.StandardErrorCode;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.LongStream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestVacuum
        extends UpkeepTest
{
    private static final Duration OLD = Duration.ofDays(10);

    @Test
    void keepsWhatRetainedVersionsNeedAndNothingElse()
            throws IOException
    {
        String table = create("WITH (change_data_feed_enabled = true) AS SELECT * FROM UNNEST(sequence(1, 10)) t(id)");
        Set<String> first = dataFiles(table);
        execute("DELETE FROM %s WHERE id = 1", table);
        Set<String> expired = Sets.difference(dataFiles(table), first).immutableCopy();
        execute("UPDATE %s SET id = 20 WHERE id = 2", table);
        Set<String> expiredChanges = Sets.filter(dataFiles(table), path -> path.startsWith("_change_data/"));
        age(table, OLD);
        execute("UPDATE %s SET id = 30 WHERE id = 3", table);
        execute("DELETE FROM %s", table);
        List<List<String>> retained = LongStream.rangeClosed(2, 4).mapToObj(version -> contents(table, version)).toList();
        List<String> changes = contents("TABLE(system.table_changes('test', '%s', 2))".formatted(table));
        Set<String> before = dataFiles(table);
        Set<String> obsolete = Sets.union(expired, expiredChanges);
        long bytes = obsolete.stream().mapToLong(path -> folder(table).resolve(path).toFile().length()).sum();
        assertThat(obsolete).anyMatch(path -> path.endsWith(".bin")).anyMatch(path -> path.startsWith("_change_data/"));

        assertThat(run(table, "vacuum(retention => '7d', dry_run => true)"))
                .isEqualTo(Map.of("obsolete_files", (long) obsolete.size(), "obsolete_bytes", bytes, "deleted_files", 0L, "deleted_bytes", 0L, "oldest_retained_version", 2L));
        assertThat(dataFiles(table)).isEqualTo(before);
        assertThat(log(table).latestVersion()).isEqualTo(4);

        assertThat(run(table, "vacuum")).containsEntry("deleted_files", (long) obsolete.size()).containsEntry("deleted_bytes", bytes);
        assertThat(dataFiles(table)).isEqualTo(Sets.difference(before, obsolete));
        assertThat(LongStream.rangeClosed(2, 4).mapToObj(version -> contents(table, version))).isEqualTo(retained);
        assertThat(contents("TABLE(system.table_changes('test', '%s', 2))".formatted(table))).isEqualTo(changes);
        assertThat(rows("SELECT operation, element_at(operation_parameters, 'status'), element_at(operation_metrics, 'numDeletedFiles') FROM \"%s$history\" WHERE version > 4 ORDER BY version", table))
                .containsExactly("[VACUUM START, null, null]", "[VACUUM END, COMPLETED, %s]".formatted(obsolete.size()));
    }

    @Test
    void keepsAVectorFileWhileOneOfItsVectorsIsLive()
    {
        String table = create("WITH (partitioned_by = ARRAY['part']) AS SELECT id, id % 2 part FROM UNNEST(sequence(1, 10)) t(id)");
        execute("DELETE FROM %s WHERE id < 3", table);
        execute("DELETE FROM %s WHERE id = 3", table);
        List<String> expected = contents(table);
        execute(anyRetention, "CALL system.vacuum('test', '%s', '0s')", table);
        assertThat(contents(table)).isEqualTo(expected).hasSize(7);
        assertThat(run(table, "verify")).containsEntry("verified_deletion_vectors", 2L);
    }

    @Test
    void decodesPathsOnceAndEntersPartitionsThatLookHidden()
            throws IOException
    {
        String table = create("WITH (partitioned_by = ARRAY['_p'], deletion_vectors_enabled = false) AS "
                + "SELECT id, _p FROM UNNEST(ARRAY['a b', 'a%20b', 'a+b', '100%', 'x:y/z', 'é#?', NULL]) t(_p), UNNEST(ARRAY[1, 2]) u(id)");
        Set<String> replaced = dataFiles(table);
        execute("DELETE FROM %s WHERE id = 1", table);
        Set<String> live = Sets.difference(dataFiles(table), replaced).immutableCopy();
        put(folder(table).resolve("_p=other/left-over.parquet"), OLD);
        assertThat(run(table, "vacuum(retention => '0s')")).containsEntry("deleted_files", 8L);
        assertThat(dataFiles(table)).isEqualTo(live).hasSize(7);
        assertThat(contents(table)).hasSize(7);
    }

    @Test
    void leavesHiddenFilesYoungFilesAndOtherTables()
            throws IOException
    {
        String table = create("AS SELECT 1 id");
        Path root = folder(table);
        String nested = create("WITH (location = 'file://%s/inner/deep') AS SELECT 2 id", root);
        String temporary = "." + UUID.randomUUID() + ".tmp";
        for (String path : List.of("_checkpoints/offsets/1", ".hidden", "a/_SUCCESS", "_delta_log/_trino_meta/extended_stats.old", "inner/deep/stray", "inner/deep/" + temporary,
                "iceberg/data/a.parquet", "iceberg/metadata/v1.metadata.json", "hudi/a.parquet", "hudi/.hoodie/hoodie.properties")) {
            put(root.resolve(path), OLD);
        }
        put(root.resolveSibling(table + "_neighbour/a.parquet"), OLD);
        Files.createSymbolicLink(root.resolve("link"), root.resolveSibling(table + "_neighbour"));
        age(table, OLD);
        put(root.resolve("young.parquet"), Duration.ofHours(23));
        put(root.resolve("a/." + UUID.randomUUID() + ".tmp"), Duration.ofHours(23));
        Set<String> kept = files(root);
        List<Path> doomed = new ArrayList<>();
        for (String path : List.of("stray.parquet", "inner/stray", "inner/deeper/stray", "_change_data/stray", temporary, "a/" + temporary, "_delta_log/" + temporary)) {
            doomed.add(put(root.resolve(path), OLD));
        }

        assertThat(run(table, "vacuum(retention => '0s')")).containsEntry("deleted_files", (long) doomed.size());
        assertThat(doomed).noneMatch(Files::exists);
        assertThat(files(root)).containsAll(kept);
        assertThat(root.resolve("link/a.parquet")).exists();
        assertThat(contents(nested)).containsExactly("[2]");
        Files.delete(root.resolve("link/a.parquet"));
    }

    @Test
    void aTableInsideAnotherDeletesOnlyWhatItsLogNames()
            throws IOException
    {
        String outer = create("WITH (partitioned_by = ARRAY['p']) AS SELECT 1 id, 1 p");
        String inner = create("WITH (location = 'file://%s/p=1') AS SELECT 2 id", folder(outer));
        age(outer, OLD);
        execute("DELETE FROM %s", inner);
        assertThat(run(inner, "vacuum(retention => '0s')")).containsEntry("deleted_files", 1L);
        assertThat(contents(outer)).containsExactly("[1, 1]");
    }

    @Test
    void needsNoRightToTheFoldersAboveButAnAnswer()
    {
        String table = create("AS SELECT 1 id");
        Function<String, ObservedFileSystem.Listener> failingWith = message -> request -> {
            if (request.path().endsWith("/test/_delta_log")) {
                throw new IOException(message);
            }
        };
        silt.observing(failingWith.apply("Status Code: 403"), () -> assertThat(run(table, "vacuum")).containsEntry("deleted_files", 0L));
        silt.observing(failingWith.apply("Timed out"), () -> assertFails("ALTER TABLE %s EXECUTE vacuum", table).hasMessageContainingAll(table, "Timed out"));
    }

    @Test
    void keepsTheFilesOfAWriteInFlightWithNoRetention()
    {
        String table = create("WITH (change_data_feed_enabled = true) AS SELECT * FROM UNNEST(ARRAY[1, 2]) t(id)");
        interleave(ObservedFileSystem.Kind.WRITE, commitOf(table),
                () -> execute("UPDATE rival.test.%s SET id = 3 WHERE id = 2", table),
                () -> assertThat(run(table, "vacuum(retention => '0s')")).containsEntry("deleted_files", 0L));
        assertThat(contents(table)).containsExactly("[1]", "[3]");
        assertThat(rows("SELECT id FROM TABLE(system.table_changes('test', '%s', 0))", table)).hasSize(2);
    }

    @Test
    void keepsLiveFilesThatTheLogSpellsAnotherWay()
            throws IOException
    {
        String table = create("AS SELECT 1 id");
        Path file = firstFile(table, ".parquet");
        Path alias = Files.createSymbolicLink(Files.createTempDirectory(silt.warehouse().getParent(), "alias").resolve("link"), folder(table));
        List<String> paths = List.of(folder(table).toUri() + "0.parquet", alias + "/1.parquet", "./2.parquet", "a/../3.parquet", "file:" + folder(table) + "//4.parquet");
        for (int i = 0; i < paths.size(); i++) {
            Files.copy(file, file.resolveSibling(i + ".parquet"));
            log(table).commit(LogFixture.line("add", log(table).actions(0, "add").getFirst().put("path", paths.get(i))));
        }
        age(table, OLD);
        assertThat(run(table, "vacuum")).containsEntry("deleted_files", 0L);
        assertThat(contents(table)).hasSize(6);
    }

    @Test
    void worksThroughALinkToTheTable()
            throws IOException
    {
        String table = create("AS SELECT 1 id");
        String link = newName();
        Files.createSymbolicLink(folder(link), folder(table));
        execute("INSERT INTO %s VALUES 2", link);
        execute("DELETE FROM %s WHERE id = 1", link);
        assertThat(run(link, "vacuum(retention => '0s')")).containsEntry("deleted_files", 1L);
        assertThat(contents(table)).containsExactly("[2]");
    }

    @Test
    void keepsWhatALiveFileLinksTo()
            throws IOException
    {
        String table = create("AS SELECT 1 id");
        Path live = firstFile(table, ".parquet");
        Path target = Files.move(live, Files.createDirectory(folder(table).resolve("moved")).resolve("target.parquet"));
        Path unused = Files.copy(target, target.resolveSibling("unused.parquet"));
        Files.createSymbolicLink(live, Files.createSymbolicLink(target.resolveSibling("between.parquet"), target.getFileName()));
        age(table, OLD);
        assertThat(run(table, "vacuum")).containsEntry("deleted_files", 1L);
        assertThat(unused).doesNotExist();
        assertThat(contents(table)).containsExactly("[1]");
    }

    @Test
    void refusesWhenALiveFileIsNotWhereTheLogSays()
            throws IOException
    {
        String table = create("AS SELECT 1 id");
        Path moved = Files.move(firstFile(table, ".parquet"), folder(table).resolve("moved.parquet"));
        age(table, OLD);
        assertFails("ALTER TABLE %s EXECUTE vacuum", table).hasMessageContainingAll(table, "does not show 1 of its live files");
        assertThat(moved).exists();
    }

    @Test
    void refusesALogThatLostAnAction()
            throws IOException
    {
        String table = create("AS SELECT 1 id");
        Path commit = log(table).commitFile(0);
        FileTime modified = Files.getLastModifiedTime(commit);
        Files.setLastModifiedTime(Files.write(commit, Files.readAllLines(commit).stream().filter(line -> !line.startsWith("{\"add\"")).toList()), modified);
        age(table, OLD);
        for (String procedure : List.of("vacuum", "verify")) {
            assertFails("ALTER TABLE %s EXECUTE %s", table, procedure).hasMessageContaining(".crc disagrees with the log on the number of files");
        }
        assertThat(dataFiles(table)).hasSize(1);
    }

    @Test
    void keepsTheFilesOfYoungTombstonesWhoseCommitsAreGone()
            throws IOException
    {
        String table = create("AS SELECT 1 id");
        age(table, OLD);
        execute("DELETE FROM %s", table);
        log(table).deleteBefore(run(table, "checkpoint").get("version"));
        assertThat(run(table, "vacuum")).containsEntry("deleted_files", 0L);
        assertThat(run(table, "vacuum(retention => '0s')")).containsEntry("deleted_files", 1L);
    }

    @Test
    void honoursBothRetentions()
    {
        String table = create("AS SELECT 1 id");
        assertFails("CALL system.vacuum('test', '%s', '167h')", table).hasMessageContaining("Retention specified (167h) is shorter than the minimum retention configured in the system (7.00d)");
        assertFails("ALTER TABLE %s EXECUTE vacuum(retention => '1d', dry_run => true)", table).hasMessageContaining("vacuum_min_retention");
        execute("ALTER TABLE %s SET PROPERTIES extra_properties_list = ARRAY['delta.deletedFileRetentionDuration=interval 2 weeks']", table);
        assertFails("CALL system.vacuum('test', '%s', '13d')", table).hasMessageContainingAll(table, "delta.deletedFileRetentionDuration = interval 2 weeks");
        for (String retention : List.of("", "(retention => '14d')", "(retention => ' 14 D ')", "(retention => '336h')", "(retention => 'INTERVAL 2 weeks')", "(retention => '14 days')")) {
            run(table, "vacuum" + retention);
            JsonNode start = log(table).actions(log(table).latestVersion() - 1, "commitInfo").getFirst();
            assertThat(start.at("/operationParameters/specifiedRetentionMillis").asLong()).isEqualTo(Duration.ofDays(14).toMillis());
        }
        for (String retention : List.of("14", "-14d", "1M", "1 month", "99999999999999999999d", "1.2.3d", " ")) {
            assertFails("CALL system.vacuum('test', '%s', '%s')", table, retention).hasErrorCode(StandardErrorCode.INVALID_PROCEDURE_ARGUMENT).hasMessageContaining("must be a duration");
        }
        assertFails("CALL system.vacuum('test', '%s', NULL)", table).hasMessage("retention cannot be null or empty");
        assertFails("CALL system.vacuum('test', 'absent', '7d')").hasErrorCode(StandardErrorCode.NOT_FOUND);
    }

    @Test
    void keepsWhatARestoreBringsBackWhileItLists()
    {
        String table = create("AS SELECT 1 id");
        execute("DELETE FROM %s", table);
        interleave(ObservedFileSystem.Kind.WRITE, commitOf(table),
                () -> assertThat(run(table, "vacuum(retention => '0s')")).containsEntry("obsolete_files", 1L).containsEntry("deleted_files", 0L),
                () -> execute("ALTER TABLE rival.test.%s EXECUTE restore(version => 0)", table));
        assertThat(contents(table)).containsExactly("[1]");
    }

    @Test
    void aRestoreYieldsToAVacuumThatHasStarted()
    {
        String table = create("AS SELECT 1 id");
        execute("DELETE FROM %s", table);
        interleave(ObservedFileSystem.Kind.DELETE, ".*/" + table + "/[^/]*parquet",
                () -> run(table, "vacuum(retention => '0s')"),
                () -> assertFails("ALTER TABLE rival.test.%s EXECUTE restore(version => 0)", table).hasMessageContaining("the vacuum that started at version 2"));

        String other = create("AS SELECT 1 id");
        execute("DELETE FROM %s", other);
        interleave(ObservedFileSystem.Kind.WRITE, commitOf(other),
                () -> assertFails("ALTER TABLE rival.test.%s EXECUTE restore(version => 0)", other).hasMessageContaining("started a vacuum"),
                () -> run(other, "vacuum(retention => '0s')"));
        assertThat(contents(table)).isEqualTo(contents(other)).isEmpty();
    }

    @Test
    void stopsWhenTheTableIsReplaced()
            throws IOException
    {
        String table = create("AS SELECT 1 id");
        execute("DELETE FROM %s", table);
        age(table, OLD);
        interleave(ObservedFileSystem.Kind.LIST, ".*/" + table + "/",
                () -> assertThatThrownBy(() -> run(table, "vacuum")).hasMessageContaining("replaced while this statement ran"),
                () -> {
                    execute("DROP TABLE rival.test.%s", table);
                    execute("CREATE TABLE rival.test.%s AS SELECT 2 id", table);
                });
        assertThat(contents(table)).containsExactly("[2]");
    }

    @Test
    void aFailedDeleteEndsTheVacuumInTheHistory()
    {
        String table = create("AS SELECT 1 id");
        execute("DELETE FROM %s", table);
        silt.observing(request -> {
            if (request.kind() == ObservedFileSystem.Kind.DELETE && request.path().contains(table) && request.path().endsWith(".parquet")) {
                throw new IOException("Access denied");
            }
        }, () -> assertThatThrownBy(() -> run(table, "vacuum(retention => '0s')")).hasMessageContainingAll(table, "Access denied"));
        assertThat(scalar("SELECT operation_parameters['status'] FROM \"%s$history\" WHERE version = 3", table)).isEqualTo("FAILED");
        run(table, "restore(version => 0)");
        assertThat(contents(table)).containsExactly("[1]");
    }
}
