package dev.silt.metadata.snapshot;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.silt.metadata.TestingTable;
import dev.silt.metadata.action.AddFile;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.action.DeletionVectorDescriptor;
import dev.silt.metadata.commit.CheckpointWriter;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.schema.Field;
import dev.silt.metadata.skipping.FileFilter;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.metadata.storage.TableStore;
import io.airlift.units.DataSize;
import io.trino.filesystem.local.LocalFileSystem;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static dev.silt.metadata.TestingTable.add;
import static dev.silt.metadata.TestingTable.addFile;
import static dev.silt.metadata.TestingTable.line;
import static dev.silt.metadata.TestingTable.newCache;
import static io.airlift.units.DataSize.Unit.KILOBYTE;
import static java.util.Collections.nCopies;
import static java.util.UUID.randomUUID;
import static org.assertj.core.api.Assertions.assertThat;

final class TestSnapshotCache
{
    @TempDir
    private Path folder;

    /**
     * Random commits and checkpoints, seen by a warm cache, a cold one, and one that is too small for the file list.
     */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void followsAModelOfTheLog(int seed)
    {
        Random random = new Random(seed);
        TestingTable table = new TestingTable(folder).create();
        SnapshotCache warm = newCache();
        SnapshotCache small = new SnapshotCache(DataSize.of(24, KILOBYTE));
        Map<String, AddFile> live = new LinkedHashMap<>();
        List<AddFile> removed = new ArrayList<>();
        List<Set<AddFile>> history = new ArrayList<>(List.of(Set.of()));
        for (int version = 1; version <= 30; version++) {
            List<String> lines = new ArrayList<>(List.of("{\"commitInfo\":{}}"));
            List<AddFile> restored = random.nextInt(4) == 0 ? removed.stream().filter(file -> !live.containsKey(file.file().path())).limit(1).toList() : List.of();
            double share = random.nextInt(6) == 0 ? 0.9 : 0.02;
            for (AddFile file : List.copyOf(live.values())) {
                if (random.nextDouble() < share) {
                    lines.add(line(file.toRemove(System.currentTimeMillis(), true)));
                    removed.addFirst(live.remove(file.file().path()));
                    if (random.nextInt(3) == 0) {
                        OptionalInt offset = random.nextBoolean() ? OptionalInt.empty() : OptionalInt.of(1);
                        put(live, lines, file.withDeletionVector(new DeletionVectorDescriptor("u", "vector" + version, offset, 40, 1), 10));
                    }
                }
            }
            restored.forEach(file -> put(live, lines, file));
            for (int i = random.nextInt(5) == 0 ? 1500 : random.nextInt(4); i > 0; i--) {
                DataFile file = new DataFile("p=a%20b/" + new UUID(random.nextLong(), 0), i, version, Collections.singletonMap("p", random.nextBoolean() ? null : "a b"));
                put(live, lines, new AddFile(file, true, Optional.of("{\"numRecords\":10}"), Map.of("tag", "é"), Optional.empty()));
            }
            Collections.shuffle(lines, random);
            table.commit(version, lines.toArray(String[]::new));
            history.add(Set.copyOf(live.values()));

            if (random.nextInt(5) == 0) {
                CheckpointWriter.write(table.store(), (random.nextBoolean() ? warm : small).latest(table.store()));
            }
            for (SnapshotCache cache : random.nextInt(3) == 0 ? List.of(warm, small, newCache()) : List.of(warm, small)) {
                assertFiles(table, cache.latest(table.store()), history.getLast());
            }
            assertThat(small.retainedBytes()).isLessThanOrEqualTo(24 * 1024);
        }
        for (int version : new int[] {0, 7, 19, 29}) {
            assertFiles(table, warm.at(table.store(), version), history.get(version));
        }
    }

    @Test
    void aCommitLargerThanOneBatchIsAppliedInOrder()
    {
        Stream<String> adds = IntStream.range(0, 70_000).mapToObj(i -> add("f" + i));
        TestingTable table = new TestingTable(folder).create(Stream.concat(adds, Stream.of(line(addFile("f5", null).toRemove(0, true)), add("f6"))).toArray(String[]::new));
        List<String> paths = table.paths();
        assertThat(Set.copyOf(paths)).hasSize(69_999).hasSameSizeAs(paths).doesNotContain("f5");
    }

    @Test
    void aRemoveMatchesItsVectorAndAnySpellingOfItsPath()
    {
        AddFile withVector = addFile("kept", null).withDeletionVector(new DeletionVectorDescriptor("u", "v", OptionalInt.empty(), 1, 1), 2);
        TestingTable table = new TestingTable(folder).create(add("a%20b"), add("c"), line(withVector));
        table.commit(1, Stream.of("a b", "file:" + folder + "/c", "kept").map(path -> line(addFile(path, null).toRemove(0, true))).toArray(String[]::new));
        assertThat(table.paths()).containsExactly("kept");
    }

    @Test
    void seesATableReplacedWithTheSameSizesAndTimes()
            throws IOException
    {
        TestingTable table = new TestingTable(folder).create(add("old"));
        SnapshotCache cache = newCache();
        assertThat(table.paths(cache.latest(table.store()))).containsExactly("old");
        assertThat(table.paths(cache.at(table.store(), 0))).containsExactly("old");

        Path commit = table.file(LogFile.prefix(0) + ".json");
        FileTime time = Files.getLastModifiedTime(commit);
        Files.setLastModifiedTime(Files.writeString(commit, Files.readString(commit).replace("old", "new")), time);
        table.commit(1, add("more"));

        assertThat(table.paths(cache.latest(table.store()))).containsExactly("more", "new");
        assertThat(table.paths(cache.at(table.store(), 0))).containsExactly("new");
        table.deleteCommits(1);
        assertThat(table.paths(cache.latest(table.store()))).containsExactly("new");
    }

    @Test
    void seesAReplacementOnAStoreThatCountsWholeSeconds()
            throws IOException
    {
        TestingTable table = new TestingTable(folder);
        TableStore store = new TableStore(new LocalFileSystem(Path.of("/")), table.store().root());
        SnapshotCache cache = newCache();
        for (String name : List.of("old", "new")) {
            Files.setLastModifiedTime(table.create(add(name)).file(LogFile.prefix(0) + ".json"), FileTime.fromMillis(1_000_000));
            assertThat(table.paths(cache.latest(store))).containsExactly(name);
        }
    }

    @Test
    void concurrentLoadsShareOneSnapshot()
    {
        TestingTable table = new TestingTable(folder).create(add("a"));
        SnapshotCache cache = newCache();
        assertThat(Set.copyOf(ReadAhead.map(nCopies(16, table.store()).iterator(), 16, cache::latest).toList())).hasSize(1);
    }

    @Test
    void aTableTooLargeForTheCacheMovesOnToNewCheckpoints()
            throws IOException
    {
        TestingTable table = new TestingTable(folder).create(IntStream.range(0, 3000).mapToObj(i -> add(randomUUID().toString())).toArray(String[]::new));
        CheckpointWriter.write(table.store(), newCache().latest(table.store()));
        SnapshotCache small = new SnapshotCache(DataSize.of(24, KILOBYTE));
        assertThat(small.latest(table.store()).fitsInMemory(table.store())).isFalse();

        table.commit(1, add("one"));
        CheckpointWriter.write(table.store(), small.latest(table.store()));
        Files.delete(table.deleteCommits(0).file(LogFile.prefix(0) + ".checkpoint.parquet"));
        assertThat(table.paths(small.latest(table.store()))).hasSize(3001);
    }

    @Test
    void aRepeatedListingIsKeptWhileTheCacheHasRoom()
    {
        TestingTable table = new TestingTable(folder).create(IntStream.range(0, 3000).mapToObj(i -> add("f" + i)).toArray(String[]::new));
        SnapshotCache large = newCache();
        SnapshotCache small = new SnapshotCache(DataSize.of(200, KILOBYTE));
        for (SnapshotCache cache : List.of(large, small)) {
            List<DataFile> first = list(table, cache);
            long bytes = cache.retainedBytes();
            List<DataFile> second = list(table, cache);
            assertThat(second).hasSize(3000).isEqualTo(first);
            assertThat(list(table, cache)).isEqualTo(first);
            assertThat(cache.retainedBytes() > bytes).isEqualTo(cache.equals(large));
        }

        table.commit(1, line(addFile("f5", null).toRemove(0, true)), add("new"));
        assertThat(list(table, large)).extracting(DataFile::path).hasSize(3000).contains("new").doesNotContain("f5");
    }

    @Test
    void theStatisticsThatAFirstQueryParsesDoNotDecideWhetherTheFilesFit()
    {
        TestingTable table = new TestingTable(folder);
        String bounds = "{\"numRecords\":1,\"minValues\":{\"a\":%1$s,\"b\":%1$s,\"c\":%1$s},\"maxValues\":{\"a\":%1$s,\"b\":%1$s,\"c\":%1$s}}";
        Stream<String> definition = Stream.of(TestingTable.PROTOCOL, TestingTable.metadata(Field.of("a", "long"), Field.of("b", "long"), Field.of("c", "long")));
        table.commit(0, Stream.concat(definition, IntStream.range(0, 20_000).mapToObj(i -> line(addFile("f" + i, bounds.formatted(i))))).toArray(String[]::new));
        CheckpointWriter.write(table.store(), newCache().latest(table.store()));

        Snapshot snapshot = new SnapshotCache(DataSize.of(1000, KILOBYTE)).latest(table.store());
        FileFilter filter = new FileFilter(TupleDomain.withColumnDomains(Maps.toMap(snapshot.schema().columns(), column -> Domain.singleValue(column.type(), 4L))));
        assertThat(snapshot.dataFiles(table.store(), filter).toList()).extracting(DataFile::path).containsExactly("f4");
        assertThat(snapshot.isResident()).isTrue();
    }

    private static List<DataFile> list(TestingTable table, SnapshotCache cache)
    {
        return cache.latest(table.store()).dataFiles(table.store(), FileFilter.ALL).toList();
    }

    private static void put(Map<String, AddFile> live, List<String> lines, AddFile file)
    {
        live.put(file.file().path(), new AddFile(file.file(), false, file.stats(), file.tags(), file.clusteringProvider()));
        lines.add(line(file));
    }

    private static void assertFiles(TestingTable table, Snapshot snapshot, Set<AddFile> expected)
    {
        List<AddFile> files = table.files(snapshot);
        assertThat(Sets.symmetricDifference(Set.copyOf(files), expected)).isEmpty();
        assertThat(files).hasSameSizeAs(expected);
    }
}
