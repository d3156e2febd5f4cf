package dev.silt.testing.fault;

import com.google.common.collect.ImmutableSet;
import dev.silt.metadata.DeltaTable;
import dev.silt.metadata.snapshot.Snapshot;
import dev.silt.testing.FaultInjector;
import dev.silt.testing.FaultInjector.Fault;
import dev.silt.testing.ObservedFileSystem;
import dev.silt.testing.ObservedFileSystem.Request;
import dev.silt.testing.TestingSilt;
import io.trino.spi.ErrorCode;
import io.trino.spi.ErrorType;
import io.trino.spi.predicate.TupleDomain;
import io.trino.testing.QueryFailedException;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

import static dev.silt.metadata.error.DeltaErrorCode.DELTA_LAKE_COMMIT_STATE_UNKNOWN;
import static io.trino.spi.StandardErrorCode.USER_CANCELED;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * One kind of write, what it does when nothing fails, and the checks on a run in which something does.
 */
final class WriteTrial
{
    private final FaultyCatalog catalog;
    private final Write write;
    private final String template = "template_" + randomNameSuffix();
    private final State before;
    private final State after;
    private final List<Request> calls;

    enum Outcome
    {
        ACKNOWLEDGED, FAILED, UNKNOWN,
    }

    /**
     * @param rows reading them shows that no live file is gone
     * @param version as a reader with no cache finds it
     */
    private record State(Optional<List<String>> rows, long version) {}

    WriteTrial(FaultyCatalog catalog, Write write)
    {
        this.catalog = catalog;
        this.write = write;
        catalog.execute(template, "CREATE SCHEMA " + template);
        for (String sql : write.start().statements()) {
            catalog.execute(template, sql);
            catalog.awaitUpkeep(template);
        }
        if (write.start() == Write.Start.PARQUET) {
            catalog.deleteLog(template);
        }
        before = state(template);
        String schema = catalog.copy(template);
        FaultInjector recorder = FaultInjector.random(scope(schema), 0, 0, ImmutableSet.of());
        assertThat(catalog.attempt(schema, recorder, () -> catalog.execute(schema, write.sql()))).isEmpty();
        calls = recorder.calls();
        after = state(schema);
    }

    static Predicate<Request> scope(String schema)
    {
        return request -> request.path().contains(schema);
    }

    /**
     * The storage calls of a run with no fault.
     */
    List<Request> calls()
    {
        return calls;
    }

    /**
     * Runs the write on a new copy of the schema, and checks what it leaves.
     *
     * @param listener for the name of that copy
     * @param settle waits for what the statement may have left running
     */
    Outcome run(Function<String, ObservedFileSystem.Listener> listener, Consumer<String> settle)
    {
        String schema = catalog.copy(template);
        ObservedFileSystem.Listener faults = listener.apply(schema);
        Optional<RuntimeException> failure = catalog.attempt(schema, faults, () -> {
            try {
                catalog.execute(schema, write.sql());
            }
            finally {
                settle.accept(schema);
            }
        });
        Outcome outcome = failure.map(error -> classify(schema, error)).orElse(Outcome.ACKNOWLEDGED);
        if (write == Write.RENAME && outcome == Outcome.UNKNOWN && catalog.execute(schema, "SHOW TABLES").getRowCount() == 2) {
            // As the error advises
            catalog.execute(schema, "DROP TABLE t");
        }
        State state = state(schema);
        // Upkeep that changes no row may take several commits
        boolean partlyDone = outcome != Outcome.ACKNOWLEDGED && before.rows().equals(after.rows()) && state.rows().equals(after.rows())
                && state.version() >= before.version() && state.version() <= after.version();
        if (!partlyDone) {
            assertThat(state).as("after %s, %s", outcome, failure).isIn(switch (outcome) {
                case ACKNOWLEDGED -> List.of(after);
                case FAILED -> List.of(before);
                case UNKNOWN -> List.of(before, after);
            });
        }

        // Where it failed before its first write, the query above has been the next statement
        if (!(faults instanceof FaultInjector injector) || injector.calls().stream().anyMatch(Fault.LOST_REPLY::appliesTo)) {
            writeNext(schema, outcome != Outcome.ACKNOWLEDGED && (partlyDone || state.equals(before)), state);
        }
        catalog.delete(schema);
        return outcome;
    }

    private void writeNext(String schema, boolean again, State state)
    {
        if (again) {
            catalog.execute(schema, write.sql());
            assertThat(state(schema).rows()).as("after running it again").isEqualTo(after.rows());
        }
        else {
            catalog.execute(schema, state.rows().isPresent() ? "INSERT INTO t (id) VALUES 99" : Write.CREATE.sql());
        }
    }

    private Outcome classify(String schema, RuntimeException failure)
    {
        ErrorCode code = TestingSilt.shared().runner().getCoordinator().getDispatchManager().getQueryInfo(((QueryFailedException) failure).getQueryId()).getErrorCode();
        if (code.equals(USER_CANCELED.toErrorCode())) {
            return Outcome.UNKNOWN;
        }
        if (code.getType() != ErrorType.EXTERNAL || !failure.getMessage().contains(schema)) {
            throw new AssertionError("Not a Delta error that names the table: " + failure, failure);
        }
        return code.equals(DELTA_LAKE_COMMIT_STATE_UNKNOWN.toErrorCode()) ? Outcome.UNKNOWN : Outcome.FAILED;
    }

    private State state(String schema)
    {
        catalog.awaitUpkeep(schema);
        List<String> rows;
        try {
            rows = catalog.execute(schema, "TABLE t").getMaterializedRows().stream().map(Object::toString).sorted().toList();
        }
        catch (RuntimeException e) {
            assertThat(e).hasMessageEndingWith(".t' does not exist");
            // A table that was renamed is whole under its new name
            return new State(Optional.empty(), write == Write.RENAME ? catalog.execute(schema, "TABLE u").getRowCount() : -1);
        }
        try (DeltaTable table = catalog.open(schema)) {
            Snapshot snapshot = table.latest();
            // The server's cache must not be what hides a damaged checkpoint
            assertThat(table.files(snapshot, TupleDomain.all()).toList().isEmpty()).isEqualTo(rows.isEmpty());
            return new State(Optional.of(rows), snapshot.version());
        }
    }
}
