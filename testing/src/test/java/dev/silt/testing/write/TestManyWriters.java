package dev.silt.testing.write;

import dev.silt.metadata.storage.ReadAhead;
import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Clients that write one table at once, with no retries of their own.
 */
final class TestManyWriters
        extends WriteTest
{
    @Test
    void fortyUpdatesOfDistinctRowsOfTwoFilesAllLand()
    {
        String table = create("(id, n) AS SELECT id, 0 FROM UNNEST(sequence(0, 19)) t(id)");
        execute("INSERT INTO %s SELECT id, 0 FROM UNNEST(sequence(20, 39)) t(id)", table);
        inParallel(8, 40, id -> execute("UPDATE %s.test.%s SET n = n + 1 WHERE id = %s", server(id), table, id));
        assertThat(rows("SELECT n, count(*), count(DISTINCT id) FROM %s GROUP BY n", table)).containsExactly("[1, 40, 40]");
        assertKernelAgrees(table);
    }

    @Test
    void eightStreamsOfUpsertsOnInterleavedKeysAllLand()
    {
        String table = create("(id, n) AS SELECT id, 0 FROM UNNEST(sequence(0, 79)) t(id)");
        inParallel(8, 8, stream -> {
            for (int round = 1; round <= 4; round++) {
                String keys = IntStream.range(0, 10 + round).mapToObj(i -> Integer.toString(8 * i + stream)).collect(joining(", "));
                execute(UPSERT.formatted(keys), server(stream) + ".test." + table);
            }
        });
        assertThat(rows("SELECT n, count(*), count(DISTINCT id) FROM %s GROUP BY n ORDER BY n", table)).containsExactly("[0, 8, 8]", "[1, 8, 8]", "[2, 8, 8]", "[3, 8, 8]", "[4, 80, 80]");
        assertKernelAgrees(table);
    }

    @Test
    void writersInOneServerQueueAndNeverRace()
    {
        String table = create("(n integer)");
        List<String> requests = requests(folder(table), () -> inParallel(32, 32, id -> execute("INSERT INTO %s VALUES %s", table, id)));
        assertThat(requests).filteredOn(request -> request.matches("WRITE _delta_log/\\d+\\.json")).hasSize(32);
        assertThat(scalar("SELECT count(DISTINCT n) FROM " + table)).isEqualTo(32L);
    }

    @Test
    void appendsThatGenerateIdentityValuesAllLand()
    {
        String table = create("(id bigint WITH (identity = 'always'), n integer)");
        inParallel(8, 16, id -> execute("INSERT INTO %s (n) VALUES %s", table, id));
        assertThat(rows("SELECT count(DISTINCT id), min(id), max(id), count(DISTINCT n) FROM " + table)).containsExactly("[16, 1, 16, 16]");
    }

    private static String server(int client)
    {
        return client % 2 == 0 ? "delta" : "rival";
    }

    private static void inParallel(int clients, int tasks, IntConsumer task)
    {
        try (ExecutorService threads = Executors.newFixedThreadPool(clients)) {
            IntStream.range(0, tasks).mapToObj(id -> threads.submit(() -> task.accept(id))).toList().forEach(ReadAhead::await);
        }
    }
}
