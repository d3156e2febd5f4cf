package dev.silt.testing.catalog;

import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.commit.CheckpointScheduler;
import dev.silt.metadata.commit.LockingFileSystem;
import dev.silt.testing.ObservedFileSystem;
import dev.silt.testing.S3Server;
import io.airlift.concurrent.MoreFutures;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoOutputFile;
import io.trino.filesystem.local.LocalFileSystem;
import io.trino.testing.MaterializedResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestLockFiles
        extends CatalogTest
{
    private static final String LOCKS = "_sb_lock";

    @Override
    protected Map<String, String> catalogProperties()
    {
        return ImmutableMap.<String, String>builder()
                .putAll(S3Server.shared().catalogProperties())
                .put("hive.metastore", "file")
                .put("hive.metastore.catalog.dir", S3Server.newLocation())
                .put("s3.exclusive-create", "false")
                .buildOrThrow();
    }

    @Test
    void twoServersLoseNoCommitOnAStoreThatIgnoresConditions()
            throws InterruptedException
    {
        String location = "s3://%s/%s".formatted(S3Server.CARELESS_BUCKET, newName());
        String table = create("(x int) WITH (location = '%s', checkpoint_interval = 4)", location);
        try (ExecutorService threads = Executors.newFixedThreadPool(4)) {
            threads.invokeAll(IntStream.range(0, 12)
                    .<Callable<MaterializedResult>>mapToObj(x -> () -> execute("INSERT INTO %s.%s.%s VALUES %s", x % 2 == 0 ? catalog : rival, schema, table, x))
                    .toList()).forEach(MoreFutures::getDone);
        }
        Stream.of(catalog, rival).forEach(name -> silt.instance(name, CheckpointScheduler.class).awaitAll());
        assertQuery("TABLE " + table).matches("SELECT CAST(x AS int) FROM UNNEST(sequence(0, 11)) t(x)");
        assertThat(S3Server.shared().list(location)).anyMatch(file -> file.contains(".checkpoint.")).noneMatch(file -> file.contains(LOCKS));

        String conditional = createCatalog(newName(), ImmutableMap.of("delta.s3.transaction-log-conditional-writes.enabled", "true"));
        assertFails("INSERT INTO %s.%s.%s VALUES 1", conditional, schema, table).hasMessageContaining("does not enforce conditional puts");
    }

    @Test
    void anothersLockHoldsUntilItsLeaseEnds(@TempDir Path folder)
            throws IOException
    {
        // Trino's own local file system cannot create a file atomically
        TrinoOutputFile file = new LockingFileSystem(new LocalFileSystem(folder), false).newOutputFile(Location.of("local:///1.json"));
        Path lock = Files.writeString(Files.createDirectory(folder.resolve(LOCKS)).resolve("1.json.sb-lock_query"), "{}");
        assertThatThrownBy(() -> file.createExclusive("ours".getBytes(UTF_8))).hasMessageContaining("another writer holds a lock on 1.json");
        assertThat(folder.resolve("1.json")).doesNotExist();

        Files.setLastModifiedTime(lock, FileTime.from(Instant.now().minusSeconds(301)));
        file.createExclusive("ours".getBytes(UTF_8));
        assertThatThrownBy(() -> file.createExclusive("later".getBytes(UTF_8))).isInstanceOf(FileAlreadyExistsException.class);
        assertThat(folder.resolve("1.json")).hasContent("ours");
        assertThat(folder.resolve(LOCKS)).isEmptyDirectory();
    }

    @Test
    void aWriteThatMayStillArriveKeepsOutOthersButNotItsOwnRetry(@TempDir Path folder)
            throws IOException
    {
        Location location = Location.of("local:///1.json");
        TrinoFileSystem failing = new ObservedFileSystem(new LocalFileSystem(folder), request -> {
            if (request.path().equals("1.json") && request.kind() == ObservedFileSystem.Kind.WRITE) {
                throw new IOException("timed out");
            }
        });
        assertThatThrownBy(() -> new LockingFileSystem(failing, true).newOutputFile(location).createExclusive("ours".getBytes(UTF_8))).hasMessage("timed out");

        TrinoOutputFile file = new LockingFileSystem(new LocalFileSystem(folder), true).newOutputFile(location);
        assertThatThrownBy(() -> file.createExclusive("theirs".getBytes(UTF_8))).hasMessageContaining("holds a lock");
        file.createExclusive("ours".getBytes(UTF_8));
        assertThat(folder.resolve("1.json")).hasContent("ours");
        assertThat(folder.resolve(LOCKS)).isEmptyDirectory();
    }
}
