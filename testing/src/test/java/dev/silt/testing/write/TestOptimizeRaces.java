package dev.silt.testing.write;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Optimize beside MERGEs.
 */
final class TestOptimizeRaces
        extends OptimizeTest
{
    private static final int WRITERS = 2;
    private static final int KEYS = 300;
    private static final int ROUNDS = 5;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            deletion_vectors_enabled = true, extra_properties_list = ARRAY['delta.enableRowTracking=true'] | (deleted_fraction => 0) | true
            deletion_vectors_enabled = true, clustered_by = ARRAY['n', 'id'] | (rewrite_all => true) | false
            deletion_vectors_enabled = false, partitioned_by = ARRAY['writer'] | (zorder_by => ARRAY['n', 'id']) | false
            deletion_vectors_enabled = false, partitioned_by = ARRAY['writer'] | (rewrite_all => true) | false
            """)
    void testStreamOfMerges(String properties, String form, boolean identity)
            throws Exception
    {
        String table = create("(id bigint, n integer, writer bigint%s) WITH (%s)", identity ? ", serial bigint WITH (identity = 'ALWAYS')" : "", properties);
        execute("INSERT INTO %s (id, n, writer) SELECT id, 0, id %% %s FROM UNNEST(sequence(0, %s)) t(id)", table, WRITERS, KEYS - 1);
        Map<Long, Integer> model = new ConcurrentSkipListMap<>();
        LongStream.range(0, KEYS).forEach(id -> model.put(id, 0));
        AtomicBoolean done = new AtomicBoolean();
        Semaphore merged = new Semaphore(0);

        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            List<Future<?>> writers = IntStream.range(0, WRITERS).<Future<?>>mapToObj(writer -> threads.submit(() -> {
                try {
                    Random random = new Random(writer);
                    while (!done.get()) {
                        merge(table, writer, random, model);
                        merged.release();
                    }
                }
                finally {
                    merged.release(ROUNDS);
                }
            })).toList();
            try {
                for (int round = 0; round < ROUNDS; round++) {
                    merged.acquire();
                    assertThat(optimize(table, form).get(REWRITTEN)).isPositive();
                    merged.drainPermits();
                    if (writers.stream().anyMatch(Future::isDone)) {
                        break;
                    }
                }
            }
            finally {
                done.set(true);
            }
            for (Future<?> writer : writers) {
                writer.get();
            }
        }

        assertThat(rows("SELECT id, n FROM %s ORDER BY id", table)).isEqualTo(model.entrySet().stream().map(row -> List.of(row.getKey(), row.getValue()).toString()).toList());
        assertThat(scalar("SELECT count(*) FROM \"%s$history\" WHERE operation = 'OPTIMIZE'", table)).isEqualTo((long) ROUNDS);
        assertKernelAgrees(table);
    }

    /**
     * Deletes a row that was updated twice, updates any other, and inserts a missing one. Each writer has its own keys.
     */
    private void merge(String table, int writer, Random random, Map<Long, Integer> model)
    {
        List<Long> keys = random.longs(0, KEYS / WRITERS + 10).map(index -> index * WRITERS + writer).distinct().limit(60).boxed().toList();
        execute("""
                MERGE INTO %1$s t USING (SELECT id FROM UNNEST(ARRAY%2$s) u(id)) s ON t.id = s.id AND t.writer = %3$s
                WHEN MATCHED AND t.n = 2 THEN DELETE WHEN MATCHED THEN UPDATE SET n = n + 1 WHEN NOT MATCHED THEN INSERT (id, n, writer) VALUES (s.id, 0, %3$s)""", table, keys, writer);
        keys.forEach(key -> model.compute(key, (_, n) -> n == null ? Integer.valueOf(0) : n == 2 ? null : Integer.valueOf(n + 1)));
    }
}
