package dev.silt.testing.concurrency;

import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;

import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;

import static com.google.common.collect.ImmutableMultiset.toImmutableMultiset;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * What clients asked of one table and were told, and the check of the table against that. Every row lists the operations
 * that changed it, so a lost or repeated one shows.
 */
final class HistoryChecker
{
    enum Kind
    {
        TRANSFER, UPSERT, INSERT, UPDATE, DELETE,
    }

    enum Outcome
    {
        ACKNOWLEDGED, FAILED, UNKNOWN,
    }

    enum Anomaly
    {
        LOST_UPDATE, DUPLICATE_KEY, RESURRECTED_ROW, LOST_ROW, FAILED_WRITE_APPLIED, PARTLY_APPLIED, MONEY_NOT_CONSERVED,
    }

    /**
     * One statement.
     *
     * @param rowCount what the server said it changed
     */
    record Operation(long id, Kind kind, List<Long> keys, Outcome outcome, long rowCount) {}

    record Row(long key, long balance, List<Long> operations) {}

    private final Queue<Operation> operations = new ConcurrentLinkedQueue<>();
    private final Multimap<Anomaly, String> anomalies = Multimaps.synchronizedListMultimap(LinkedListMultimap.create());

    void record(Operation operation)
    {
        operations.add(operation);
    }

    Multiset<Outcome> outcomes()
    {
        return operations.stream().map(Operation::outcome).collect(toImmutableMultiset());
    }

    Multimap<Anomaly, String> anomalies()
    {
        return anomalies;
    }

    /**
     * What must hold of every version.
     */
    void checkSnapshot(List<Row> rows)
    {
        Multimaps.index(rows, Row::key).asMap().values().stream().filter(copies -> copies.size() > 1).forEach(copies -> anomalies.put(Anomaly.DUPLICATE_KEY, copies.toString()));
        long total = rows.stream().mapToLong(Row::balance).sum();
        if (total != 0) {
            anomalies.put(Anomaly.MONEY_NOT_CONSERVED, "the balances add up to " + total);
        }
    }

    /**
     * What must hold when no client is running.
     */
    void checkAtRest(List<Row> rows)
    {
        checkSnapshot(rows);
        ListMultimap<Long, Row> byKey = Multimaps.index(rows, Row::key);
        Set<Long> deleted = keysOf(operation -> operation.kind() == Kind.DELETE && operation.outcome() == Outcome.ACKNOWLEDGED && operation.rowCount() > 0);
        Set<Long> perhapsDeleted = keysOf(operation -> operation.kind() == Kind.DELETE && operation.outcome() == Outcome.UNKNOWN);
        Sets.intersection(deleted, byKey.keySet()).forEach(key -> anomalies.put(Anomaly.RESURRECTED_ROW, byKey.get(key).toString()));
        for (Operation operation : Iterables.filter(operations, operation -> operation.kind() != Kind.DELETE)) {
            List<Long> keys = operation.keys().stream().filter(key -> byKey.containsKey(key) || !(deleted.contains(key) || perhapsDeleted.contains(key))).toList();
            long applied = keys.stream().filter(key -> byKey.get(key).stream().anyMatch(row -> row.operations().contains(operation.id()))).count();
            if (operation.outcome() == Outcome.FAILED && applied > 0) {
                anomalies.put(Anomaly.FAILED_WRITE_APPLIED, operation.toString());
            }
            if (operation.outcome() == Outcome.UNKNOWN && applied > 0 && applied < keys.size()) {
                anomalies.put(Anomaly.PARTLY_APPLIED, operation.toString());
            }
            if (operation.outcome() == Outcome.ACKNOWLEDGED) {
                keys.forEach(key -> checkAppliedOnce(operation, byKey.get(key)));
            }
        }
    }

    private void checkAppliedOnce(Operation operation, List<Row> copies)
    {
        if (copies.isEmpty()) {
            anomalies.put(Anomaly.LOST_ROW, operation.toString());
        }
        // No copy of a key that was written twice has both changes
        if (copies.stream().anyMatch(row -> Collections.frequency(row.operations(), operation.id()) != 1)) {
            anomalies.put(Anomaly.LOST_UPDATE, operation + " in " + copies);
        }
    }

    private Set<Long> keysOf(Predicate<Operation> filter)
    {
        return operations.stream().filter(filter).flatMap(operation -> operation.keys().stream()).collect(toImmutableSet());
    }
}
