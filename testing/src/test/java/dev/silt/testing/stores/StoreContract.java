package dev.silt.testing.stores;

import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.commit.CheckpointScheduler;
import dev.silt.metadata.commit.Committer;
import dev.silt.metadata.commit.StorageCommitter;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.metadata.storage.TableStore;
import dev.silt.testing.SqlTest;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.spi.security.ConnectorIdentity;
import io.trino.testing.QueryFailedException;
import io.trino.testing.assertions.TrinoExceptionAssert;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestInstance.Lifecycle;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * What Silt does on every store, with the warehouse on it.
 */
@TestInstance(Lifecycle.PER_CLASS)
abstract class StoreContract
        extends SqlTest
{
    private static final int RACERS = 6;

    private final String catalog = newName();
    private final String rival = newName();
    private String warehouse;
    private TrinoFileSystem fileSystem;

    /**
     * The URL of a new, empty bucket or what the store has for one.
     */
    abstract String newBucket()
            throws Exception;

    abstract Map<String, String> storeProperties();

    @BeforeAll
    final void createCatalogs()
            throws Exception
    {
        warehouse = newBucket() + "/warehouse";
        Map<String, String> properties = ImmutableMap.<String, String>builder().putAll(storeProperties()).put("delta.warehouse", warehouse).buildOrThrow();
        silt.createCatalog(catalog, properties);
        silt.createCatalog(rival, properties);
        fileSystem = silt.instance(catalog, TrinoFileSystemFactory.class).create(ConnectorIdentity.ofUser("test"));
        execute("CREATE SCHEMA %s.s", catalog);
    }

    @Test
    void aTableLivesItsWholeLife()
            throws IOException
    {
        execute("CREATE TABLE %s.s.life WITH (partitioned_by = ARRAY['p'], checkpoint_interval = 2) AS SELECT * FROM (VALUES (1, 'a b'), (2, 'a b'), (3, 'c/%%é')) t (x, p)", catalog);
        execute("DELETE FROM %s.s.life WHERE x = 1", catalog);
        execute("MERGE INTO %s.s.life t USING (VALUES 3, 4) s (x) ON t.x = s.x WHEN MATCHED THEN UPDATE SET x = 30 WHEN NOT MATCHED THEN INSERT VALUES (s.x, 'd')", catalog);
        silt.instance(catalog, CheckpointScheduler.class).awaitAll();
        assertThat(files(warehouse + "/s/life")).anyMatch(name -> name.endsWith("2.checkpoint.parquet")).anyMatch(name -> name.endsWith(".bin"));

        assertThat(execute("SHOW TABLES FROM %s.s", rival).getOnlyColumnAsSet()).contains("life");
        assertQuery("TABLE %s.s.life", rival).matches("VALUES (2, 'a b'), (30, 'c/%é'), (4, 'd')");
        assertQuery("SELECT x FROM TABLE(%s.system.read_table('%s/s/life', 0))", rival, warehouse).matches("VALUES 1, 2, 3");

        execute("DROP TABLE %s.s.life", catalog);
        assertThat(files(warehouse + "/s/life")).isEmpty();
        execute("CREATE TABLE %s.s.life AS SELECT 'new' y", catalog);
        assertQuery("TABLE %s.s.life", rival).matches("VALUES 'new'");
    }

    @Test
    void ofRacingCommitsOneWins()
            throws IOException
    {
        TableStore store = new TableStore(fileSystem, new TableRoot(warehouse + "-race"));
        for (long version = 0; version < 10; version++) {
            long contested = version;
            Phaser start = new Phaser(RACERS);
            List<Committer.Outcome> outcomes = race(RACERS, racer -> {
                start.arriveAndAwaitAdvance();
                return new StorageCommitter().commit(store, contested, ("racer " + racer).getBytes(UTF_8));
            });
            assertThat(outcomes).containsOnlyOnce(new Committer.Outcome.Committed()).containsOnly(new Committer.Outcome.Committed(), new Committer.Outcome.Lost());
            try (InputStream stored = fileSystem.newInputFile(LogFile.commitLocation(store.root(), version)).newStream()) {
                assertThat(stored).hasContent("racer " + outcomes.indexOf(new Committer.Outcome.Committed()));
            }
        }
    }

    @Test
    void twoServersLoseNoUpdate()
    {
        execute("CREATE TABLE %s.s.counter AS SELECT 0 x", catalog);
        int won = 0;
        for (int round = 0; round < 3; round++) {
            List<Boolean> outcomes = race(2, racer -> {
                try {
                    execute("UPDATE %s.s.counter SET x = x + 1", racer == 0 ? catalog : rival);
                    return true;
                }
                catch (QueryFailedException e) {
                    TrinoExceptionAssert.assertThatTrinoException(e).hasErrorCode(TRANSACTION_CONFLICT);
                    return false;
                }
            });
            assertThat(outcomes).contains(true);
            won += Collections.frequency(outcomes, true);
        }
        assertThat(scalar("TABLE %s.s.counter", catalog)).isEqualTo(won);
    }

    @Test
    void aTablesFilesMayLieInSeveralBuckets()
            throws Exception
    {
        String far = newBucket() + "/far";
        execute("CREATE TABLE %s.s.far WITH (location = '%s') AS SELECT * FROM (VALUES 2, 3, 4) t (x)", catalog, far);
        execute("CREATE TABLE %s.s.near AS SELECT 1 x", catalog);
        List<Object> file = execute("SELECT \"$path\", \"$file_size\" FROM %s.s.far LIMIT 1", catalog).getMaterializedRows().getFirst().getFields();
        fileSystem.newOutputFile(LogFile.commitLocation(new TableRoot(warehouse + "/s/near"), 1)).createExclusive(
                "{\"add\":{\"path\":\"%s\",\"size\":%s,\"partitionValues\":{},\"modificationTime\":0,\"dataChange\":true}}\n".formatted(file.get(0), file.get(1)).getBytes(UTF_8));
        assertQuery("TABLE %s.s.near", catalog).matches("VALUES 1, 2, 3, 4");

        execute("UPDATE %s.s.near SET x = 30 WHERE x = 3", catalog);
        assertQuery("TABLE %s.s.near", rival).matches("VALUES 1, 2, 30, 4");
        execute("DROP TABLE %s.s.near", catalog);
        assertQuery("TABLE %s.s.far", rival).matches("VALUES 2, 3, 4");
        assertThat(files(far)).noneMatch(name -> name.endsWith(".bin"));
    }

    private List<String> files(String url)
            throws IOException
    {
        List<String> names = new ArrayList<>();
        for (FileIterator files = fileSystem.listFiles(Location.of(url + "/")); files.hasNext(); ) {
            names.add(files.next().location().fileName());
        }
        return names;
    }

    private static <T> List<T> race(int racers, IntFunction<T> racer)
    {
        try (ExecutorService threads = Executors.newFixedThreadPool(racers)) {
            return IntStream.range(0, racers).mapToObj(number -> CompletableFuture.supplyAsync(() -> racer.apply(number), threads)).toList().stream().map(CompletableFuture::join).toList();
        }
    }
}
