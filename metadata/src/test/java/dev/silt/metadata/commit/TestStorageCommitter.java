package dev.silt.metadata.commit;

import dev.silt.metadata.TestingTable;
import dev.silt.metadata.commit.Committer.Outcome;
import dev.silt.metadata.storage.TableRoot;
import dev.silt.metadata.storage.TableStore;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoOutputFile;
import io.trino.filesystem.memory.MemoryFileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.io.SyncFailedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Phaser;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Stores that misbehave in ways that need an order of events.
 */
final class TestStorageCommitter
{
    private static final byte[] CONTENT = "{\"commitInfo\":{}}\n{\"txn\":{}}\n".getBytes(UTF_8);
    private static final String COMMIT = "_delta_log/00000000000000000001.json";

    private final StorageCommitter committer = new StorageCommitter();
    private final List<String> puts = new CopyOnWriteArrayList<>();

    @Test
    void aBucketIsProvenOnceAndLeftClean()
            throws IOException
    {
        TableStore store = store(TrinoOutputFile::createExclusive);
        assertThat(committer.commit(store, 1, CONTENT)).isEqualTo(new Outcome.Committed());
        FileIterator files = store.fileSystem().listFiles(store.root().location());
        assertThat(files.next().location().path()).endsWith(COMMIT);
        assertThat(files.hasNext()).isFalse();

        puts.clear();
        committer.commit(new TableStore(store.fileSystem(), new TableRoot("memory:///other")), 1, CONTENT);
        assertThat(puts).containsExactly("other/" + COMMIT);
    }

    @Test
    void aStoreThatLooksAndThenWritesIsRefused()
    {
        Phaser racers = new Phaser(4);
        assertRefused(store((file, data) -> {
            if (racers.getPhase() > 0) {
                throw new FileAlreadyExistsException(file.location().toString());
            }
            racers.arriveAndAwaitAdvance();
            file.createOrOverwrite(data);
        }));
    }

    @Test
    void aStoreThatIgnoresTheConditionIsRefused()
    {
        assertRefused(store(TrinoOutputFile::createOrOverwrite));
    }

    @Test
    void aStoreThatCannotBeWrittenIsNotProven()
    {
        TableStore denied = store((_, _) -> {
            throw new IOException("Access denied");
        });
        assertThatThrownBy(() -> committer.commit(denied, 1, CONTENT)).hasMessageContaining("cannot write to memory:///table: Access denied");
        assertRefused(store(TrinoOutputFile::createOrOverwrite));
    }

    @Test
    void aRequestThatArrivesAfterTheReadBackIsOurs()
    {
        TableStore store = store((file, data) -> {
            if (puts.size() == 1) {
                throw new IOException("timed out");
            }
            file.createExclusive(data);
            file.createExclusive(data);
        });
        assertThat(StorageCommitter.put(store, 1, CONTENT)).isEqualTo(new Outcome.Committed());
    }

    @Test
    void aPrefixOfOurCommitIsNotAnothers()
            throws IOException
    {
        TableStore store = store(TrinoOutputFile::createExclusive);
        store.fileSystem().newOutputFile(store.root().child(COMMIT)).createOrOverwrite(Arrays.copyOf(CONTENT, 18));
        assertThat(committer.commit(store, 1, CONTENT)).isInstanceOf(Outcome.Unknown.class);
    }

    @Test
    void aCommitThatIsNotSyncedIsNotAcknowledged()
    {
        TableStore store = store((file, data) -> {
            file.createExclusive(data);
            throw new SyncFailedException("Input/output error");
        });
        assertThat(StorageCommitter.put(store, 1, CONTENT)).isInstanceOf(Outcome.Unknown.class);
    }

    @Test
    void anInterruptedThreadLearnsItsOutcomeAndStaysInterrupted(@TempDir Path folder)
    {
        TestingTable table = new TestingTable(folder).create();
        Thread.currentThread().interrupt();
        try {
            assertThat(committer.commit(table.store(), 1, CONTENT)).isEqualTo(new Outcome.Committed());
        }
        finally {
            assertThat(Thread.interrupted()).isTrue();
        }
        assertThat(folder.resolve(COMMIT)).hasBinaryContent(CONTENT);
    }

    private void assertRefused(TableStore store)
    {
        assertThatThrownBy(() -> committer.commit(store, 1, CONTENT)).hasMessageContaining("does not enforce conditional puts");
        assertThat(puts).noneMatch(path -> path.endsWith(COMMIT));
    }

    private TableStore store(ReroutedOutputFile.ExclusiveCreate put)
    {
        return new TableStore(new MemoryFileSystem()
        {
            @Override
            public TrinoOutputFile newOutputFile(Location location)
            {
                return new ReroutedOutputFile(super.newOutputFile(location), (file, data) -> {
                    puts.add(location.path());
                    put.apply(file, data);
                });
            }
        }, new TableRoot("memory:///table"));
    }
}
