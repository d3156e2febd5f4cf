package dev.silt.testing.write;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.silt.metadata.DeltaTable;
import dev.silt.metadata.commit.Transaction;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.testing.KernelReader;
import dev.silt.testing.LogFixture;
import dev.silt.testing.ObservedFileSystem;
import dev.silt.testing.TestingSilt;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.spi.TrinoException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_COMMIT_STATE_UNKNOWN;
import static dev.silt.testing.TestingSilt.isCommit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Races in a fixed order: the rival's statement runs just before ours writes its commit.
 */
final class TestCommitRaces
        extends WriteTest
{
    private String table;

    @BeforeEach
    void createTwoFiles()
    {
        table = create("(id, n) AS VALUES (1, 0), (2, 0)");
        execute("INSERT INTO %s VALUES (11, 0), (12, 0)", table);
    }

    @Test
    void appendsAreRebased()
    {
        race("INSERT INTO %s VALUES (20, 0)", "INSERT INTO %s VALUES (21, 0)");
        race("INSERT INTO %s VALUES (22, 0)", "DELETE FROM %s WHERE id = 1");
        assertRows("(2, 0), (11, 0), (12, 0), (20, 0), (21, 0), (22, 0)");
    }

    @Test
    void changesToDifferentFilesBothCommit()
    {
        race(UPSERT.formatted("1, 5"), UPSERT.formatted("11, 15"));
        assertRows("(1, 1), (2, 0), (5, 0), (11, 1), (12, 0), (15, 0)");
    }

    @Test
    void theLoserOfTwoChangesToOneRowCleansUp()
    {
        assertLoses("DELETE FROM %s WHERE id = 2", "UPDATE %s SET n = 7 WHERE id = 2", "version 2 changed the file");
        assertRows("(1, 0), (2, 7), (11, 0), (12, 0)");
        assertThat(folder(table).toFile().list()).filteredOn(name -> name.startsWith("deletion_vector")).hasSize(1);
    }

    @Test
    void twoUpsertsOfOneNewKeyConflict()
    {
        assertLoses(UPSERT.formatted("5"), UPSERT.formatted("5"), "version 2 added the file");
        assertRows("(1, 0), (2, 0), (5, 0), (11, 0), (12, 0)");
    }

    @Test
    void aChangeToWhatWasOnlyReadConflicts()
    {
        assertLoses("INSERT INTO %1$s SELECT max(id) + 1, sum(n) FROM %1$s", "UPDATE %s SET n = 1 WHERE id = 12", "rows that this statement read");
        assertLoses("INSERT INTO %1$s SELECT count(*) + 100, 0 FROM %1$s", "DELETE FROM %s WHERE id = 1", "rows that this statement read");
    }

    @Test
    void aBlindAppendConflictsOnlyWhenSerializable()
    {
        race("UPDATE %s SET n = 1 WHERE id < 10", "INSERT INTO %s VALUES (3, 0)");
        assertRows("(1, 1), (2, 1), (3, 0), (11, 0), (12, 0)");

        setProperty("delta.isolationLevel", "Serializable");
        assertLoses("UPDATE %s SET n = 2 WHERE id < 10", "INSERT INTO %s VALUES (4, 0)", "added the file");
    }

    @Test
    void aMetadataChangeConflictsEvenWithAnAppend()
    {
        assertThatThrownBy(() -> race("INSERT INTO %s VALUES (20, 0)", () -> setProperty("owner", "x"))).hasMessageContaining("version 2 changed the table's schema or properties");
    }

    @Test
    void aTableThatWasReplacedIsNotWritten()
    {
        Runnable replace = () -> {
            execute("DROP TABLE rival.test." + table);
            execute("CREATE TABLE rival.test.%s (id, n) AS VALUES (100, 0)", table);
            execute("INSERT INTO rival.test.%s VALUES (101, 0)", table);
        };
        assertThatThrownBy(() -> onFirst(table, request -> request.path().endsWith(".parquet"), replace, "INSERT INTO %s VALUES (20, 0)"))
                .hasMessageContaining("was replaced while this statement ran");
        assertRows("(100, 0), (101, 0)");
    }

    @Test
    void aTableThatWasDroppedDuringARebaseIsNotWritten()
    {
        execute("INSERT INTO %s VALUES (21, 0), (22, 0), (23, 0)", table);
        // Ours, the rival's, and then the one that joins them
        AtomicInteger vectors = new AtomicInteger();
        Predicate<ObservedFileSystem.Request> rebasing = request -> request.kind() == ObservedFileSystem.Kind.WRITE && request.path().contains("deletion_vector") && vectors.incrementAndGet() == 3;
        assertThatThrownBy(() -> silt.interrupting(table, rebasing, () -> execute("DROP TABLE rival.test." + table), () -> race("DELETE FROM %s WHERE id = 21", "DELETE FROM %s WHERE id = 22")))
                .hasMessageContaining(table);
        assertThat(folder(table).resolve("_delta_log")).doesNotExist();
    }

    @Test
    void theLoserOfTwoCreatesLeavesTheWinnersTable()
    {
        table = newName();
        assertThatThrownBy(() -> race("CREATE TABLE %s (id, n) AS VALUES (1, 0)", "CREATE TABLE %s (id, n) AS VALUES (2, 0)")).hasMessageContaining("there is already a table");
        assertRows("(2, 0)");
        assertThat(folder(table).toFile().list()).hasSize(2);
    }

    @Test
    void aLostReplyIsSettledByReadingTheCommitBack()
    {
        silt.observing(new ObservedFileSystem.Listener()
        {
            @Override
            public void before(ObservedFileSystem.Request request) {}

            @Override
            public void after(ObservedFileSystem.Request request)
                    throws IOException
            {
                if (isCommit(request)) {
                    throw new FileAlreadyExistsException("collided with its own first attempt");
                }
            }
        }, () -> execute("UPDATE %s SET n = n + 1", table));
        assertRows("(1, 1), (2, 1), (11, 1), (12, 1)");
    }

    @Test
    void anUnknownOutcomeSaysSoAndDeletesNothing()
    {
        AtomicBoolean written = new AtomicBoolean();
        silt.observing(new ObservedFileSystem.Listener()
        {
            @Override
            public void before(ObservedFileSystem.Request request)
                    throws IOException
            {
                if (written.get() && request.path().contains("_delta_log")) {
                    throw new IOException("storage is down");
                }
            }

            @Override
            public void after(ObservedFileSystem.Request request)
                    throws IOException
            {
                written.compareAndSet(false, isCommit(request));
                before(request);
            }
        }, () -> assertFails("UPDATE %s SET n = 1 WHERE id = 1", table).hasErrorCode(DELTA_LAKE_COMMIT_STATE_UNKNOWN).hasMessageContaining("version 2"));
        assertRows("(1, 1), (2, 0), (11, 0), (12, 0)");
    }

    @Test
    void anInterruptedWriterDoesNotCommit()
    {
        try (DeltaTable delta = DeltaTable.open(folder(table).toString())) {
            Transaction empty = Transaction.append(delta.latest(), List.of());
            TrinoFileSystem interrupting = new ObservedFileSystem(delta.store().fileSystem(), _ -> Thread.currentThread().interrupt());
            try (DeltaTable cancelled = DeltaTable.open(folder(table).toString(), interrupting)) {
                assertThatThrownBy(() -> cancelled.commit(empty)).isInstanceOf(TrinoException.class);
                assertThat(Thread.interrupted()).isTrue();
            }
            assertThat(delta.latest().version()).isEqualTo(1);
        }
    }

    @Test
    void aFailedCommitDeletesOnlyItsOwnFiles()
    {
        String[] before = folder(table).toFile().list();
        silt.observing(request -> {
            if (isCommit(request)) {
                throw new IOException("No space left on device");
            }
        }, () -> assertFails("UPDATE %s SET n = 1 WHERE id = 1", table).hasMessageContainingAll(table, "No space left on device"));
        assertThat(folder(table).toFile().list()).containsExactlyInAnyOrder(before);
        assertRows("(1, 0), (2, 0), (11, 0), (12, 0)");
    }

    @Test
    void appendsFromTwoServersAllLand()
    {
        ReadAhead.map(IntStream.range(100, 132).iterator(), 32, id -> execute("INSERT INTO %s.test.%s VALUES (%s, 0)", id % 2 == 0 ? "delta" : "rival", table, id)).toList();
        assertThat(rows("SELECT count(*), count(DISTINCT id) FROM " + table)).containsExactly("[36, 36]");
        silt.awaitCheckpoints();
        assertThat(KernelReader.rows(folder(table))).hasSize(36);
    }

    private void assertLoses(String ours, String theirs, String reason)
    {
        assertLoses(table, ours, reason, theirs);
    }

    private void race(String ours, String theirs)
    {
        race(table, ours, theirs);
    }

    private void race(String ours, Runnable theirs)
    {
        onFirst(table, TestingSilt::isCommit, theirs, ours);
    }

    private void setProperty(String key, String value)
    {
        LogFixture log = new LogFixture(folder(table));
        ObjectNode metadata = log.actions(0, "metaData").getFirst();
        metadata.withObjectProperty("configuration").put(key, value);
        log.commit(LogFixture.line("metaData", metadata));
    }

    private void assertRows(String rows)
    {
        assertRows(table, rows);
    }
}
