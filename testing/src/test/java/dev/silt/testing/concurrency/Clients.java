package dev.silt.testing.concurrency;

import com.google.common.base.Joiner;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.testing.TestingSilt;
import dev.silt.testing.concurrency.HistoryChecker.Kind;
import dev.silt.testing.concurrency.HistoryChecker.Operation;
import dev.silt.testing.concurrency.HistoryChecker.Outcome;
import dev.silt.testing.concurrency.HistoryChecker.Row;
import io.trino.client.FailureException;
import io.trino.spi.TrinoException;
import io.trino.testing.QueryFailedException;
import io.trino.testing.QueryRunner;

import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_COMMIT_STATE_UNKNOWN;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * Clients that move money between accounts, upsert keys, and add, change and delete rows of one table, all at once.
 * The seed fixes what each asks for; the threads decide the order.
 */
final class Clients
{
    private static final int ACCOUNTS = 24;
    private static final long FIRST_UPSERTED = 1_000;
    private static final long FIRST_INSERTED = 1_000_000_000;
    private static final int OPERATIONS_PER_NEW_KEY = 3;

    private final QueryRunner runner;
    private final String table;
    private final int sqlInterval;
    private final HistoryChecker history = new HistoryChecker();
    private final AtomicLong ids = new AtomicLong();
    // Acknowledged inserts, whose keys nobody inserts again
    private final List<Long> inserted = new CopyOnWriteArrayList<>();
    private final Multiset<String> errors = ConcurrentHashMultiset.create();

    /**
     * Creates the table.
     *
     * @param sqlInterval one in so many statements is sent as SQL, and the others through {@link DirectWriter}
     */
    Clients(QueryRunner runner, String table, String properties, int sqlInterval)
    {
        this.sqlInterval = sqlInterval;
        this.runner = runner;
        this.table = table;
        runner.execute("CREATE TABLE %s (k, balance, operations, part) WITH (%s) AS SELECT k, BIGINT '0', CAST(ARRAY[] AS array(bigint)), k %% 2 FROM UNNEST(sequence(0, %s)) t(k)"
                .formatted(table, properties, ACCOUNTS - 1));
    }

    HistoryChecker history()
    {
        return history;
    }

    /**
     * By their codes.
     */
    Multiset<String> errors()
    {
        return errors;
    }

    /**
     * Runs one client for each of the catalogs, with these statements each.
     *
     * @param chores statements that change no rows, of which clients run one now and then
     */
    void run(List<String> catalogs, long seed, int statements, List<Kind> kinds, List<String> chores)
    {
        ReadAhead.map(IntStream.range(0, catalogs.size()).iterator(), catalogs.size(), client -> {
            Random random = new Random(seed * catalogs.size() + client);
            String name = "%s.%s.%s".formatted(catalogs.get(client), TestingSilt.SCHEMA, table);
            DirectWriter direct = new DirectWriter(runner, catalogs.get(client), table);
            for (int i = 0; i < statements; i++) {
                int choice = random.nextInt(Math.max(12, 2 * sqlInterval));
                if (choice == 0) {
                    attempt(() -> history.checkSnapshot(rows(name)));
                }
                else if (choice == 1 && !chores.isEmpty()) {
                    attempt(() -> runner.execute(chores.get(random.nextInt(chores.size())).formatted(name)));
                }
                else {
                    write(name, direct, kinds.get(random.nextInt(kinds.size())), random);
                }
            }
            return client;
        }).drain(_ -> {});
    }

    List<Row> rows(String relation)
    {
        return runner.execute("SELECT k, balance, operations FROM " + relation).getMaterializedRows().stream()
                .map(row -> new Row((long) row.getField(0), (long) row.getField(1), ((List<?>) row.getField(2)).stream().map(Long.class::cast).toList()))
                .toList();
    }

    private void write(String name, DirectWriter direct, Kind wanted, Random random)
    {
        long id = ids.incrementAndGet();
        Kind kind = inserted.isEmpty() && (wanted == Kind.UPDATE || wanted == Kind.DELETE) ? Kind.INSERT : wanted;
        List<Long> keys = switch (kind) {
            case TRANSFER -> random.longs(0, ACCOUNTS).distinct().limit(2).boxed().toList();
            // Keys keep being new, and clients meet on them
            case UPSERT -> random.longs(0, 6).distinct().limit(2).map(offset -> FIRST_UPSERTED + id / OPERATIONS_PER_NEW_KEY + offset).boxed().toList();
            case INSERT -> List.of(FIRST_INSERTED + 2 * id, FIRST_INSERTED + 2 * id + 1);
            case UPDATE, DELETE -> List.of(inserted.get(Math.max(inserted.size() - 1 - random.nextInt(4), 0)));
        };
        long amount = kind == Kind.TRANSFER ? 1 + random.nextInt(100) : 0;
        String list = Joiner.on(", ").join(keys);
        String mark = "operations = operations || BIGINT '%s'".formatted(id);
        String sql = switch (kind) {
            case TRANSFER -> "UPDATE %s SET %s, balance = balance + if(k = %s, 1, -1) * %s WHERE k IN (%s)".formatted(name, mark, keys.getFirst(), amount, list);
            case UPSERT -> "MERGE INTO %s t USING (VALUES %s) s(k) ON t.k = s.k WHEN MATCHED THEN UPDATE SET %s WHEN NOT MATCHED THEN INSERT VALUES (s.k, 0, ARRAY[%s], s.k %% 2)"
                    .formatted(name, list, mark, id);
            case INSERT -> "INSERT INTO %s SELECT k, 0, ARRAY[%s], 0 FROM (VALUES %s) s(k)".formatted(name, id, list);
            case UPDATE -> "UPDATE %s SET %s WHERE k = %s".formatted(name, mark, list);
            case DELETE -> "DELETE FROM %s WHERE k = %s".formatted(name, list);
        };
        AtomicLong rowCount = new AtomicLong();
        Outcome outcome = attempt(() -> rowCount.set(id % sqlInterval == 0 ? runner.execute(sql).getUpdateCount().orElseThrow() : direct.write(kind, id, keys, amount)));
        history.record(new Operation(id, kind, keys, outcome, rowCount.get()));
        if (kind == Kind.INSERT && outcome == Outcome.ACKNOWLEDGED) {
            inserted.addAll(keys);
        }
    }

    private Outcome attempt(Runnable statement)
    {
        try {
            statement.run();
            return Outcome.ACKNOWLEDGED;
        }
        catch (QueryFailedException e) {
            return failed(((FailureException) e.getCause()).getFailureInfo().getErrorInfo().getName(), e);
        }
        catch (TrinoException e) {
            return failed(e.getErrorCode().getName(), e);
        }
    }

    private Outcome failed(String code, Exception failure)
    {
        errors.add(code.startsWith("DELTA_LAKE") || code.equals(TRANSACTION_CONFLICT.name()) ? code : code + ": " + failure.getMessage());
        return code.equals(DELTA_LAKE_COMMIT_STATE_UNKNOWN.name()) ? Outcome.UNKNOWN : Outcome.FAILED;
    }
}
