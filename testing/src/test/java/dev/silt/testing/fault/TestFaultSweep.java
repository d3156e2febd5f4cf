package dev.silt.testing.fault;

import com.google.common.base.Splitter;
import com.google.common.base.Suppliers;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.silt.metadata.storage.ReadAhead;
import dev.silt.testing.FaultInjector;
import dev.silt.testing.FaultInjector.Fault;
import dev.silt.testing.ObservedFileSystem;
import dev.silt.testing.ObservedFileSystem.Request;
import dev.silt.testing.TestingSilt;
import io.airlift.log.Logger;
import io.trino.dispatcher.DispatchManager;
import io.trino.server.BasicQueryInfo;
import io.trino.spi.QueryId;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Fails each storage call of each kind of write in turn. With {@code -Dsilt.long}, every kind gets every fault on both stores.
 * {@code -Dsilt.writes=MERGE,VACUUM} picks kinds.
 */
final class TestFaultSweep
{
    private static final Logger log = Logger.get(TestFaultSweep.class);
    private static final boolean LONG = System.getProperty("silt.long") != null;
    private static final Supplier<FaultyCatalog> DISK = Suppliers.memoize(FaultyCatalog::onDisk);
    private static final Supplier<FaultyCatalog> OBJECT_STORE = Suppliers.memoize(FaultyCatalog::inMemory);

    @TestFactory
    Stream<DynamicTest> everyCallFails()
    {
        String chosen = System.getProperty("silt.writes");
        Stream<Write> writes = chosen == null ? Arrays.stream(Write.values()) : Splitter.on(',').splitToStream(chosen).map(Write::valueOf);
        return writes.map(write -> DynamicTest.dynamicTest(write.name(), () -> {
            sweep(DISK.get(), write, LONG || write == Write.MERGE ? EnumSet.allOf(Fault.class) : EnumSet.of(Fault.REFUSED, Fault.LOST_REPLY));
            if (LONG || write == Write.INSERT) {
                sweep(OBJECT_STORE.get(), write, EnumSet.allOf(Fault.class));
            }
        }));
    }

    @TestFactory
    Stream<DynamicTest> cancelledAtEveryCall()
    {
        Stream<Write> writes = Stream.of(Write.MERGE, Write.CREATE_AS, Write.INSERT, Write.UPDATE_BY_COPY, Write.REPLACE, Write.OPTIMIZE);
        return writes.limit(LONG ? Long.MAX_VALUE : 1).map(write -> DynamicTest.dynamicTest(write.name(), () -> {
            WriteTrial trial = new WriteTrial(DISK.get(), write);
            Multiset<WriteTrial.Outcome> outcomes = runAll(write + " cancelled", trial.calls(), call -> trial.run(schema -> cancelling(schema, call), TestFaultSweep::awaitTasks));
            assertThat(outcomes).contains(WriteTrial.Outcome.UNKNOWN);
        }));
    }

    private static void sweep(FaultyCatalog catalog, Write write, Set<Fault> faults)
    {
        WriteTrial trial = new WriteTrial(catalog, write);
        Multiset<WriteTrial.Outcome> outcomes = HashMultiset.create();
        for (Fault fault : faults) {
            List<Request> calls = trial.calls().stream().filter(fault::appliesTo).toList();
            outcomes.addAll(runAll("%s on %s, %s".formatted(write, catalog, fault), calls, call -> trial.run(schema -> FaultInjector.at(WriteTrial.scope(schema), call, fault), _ -> {})));
        }
        assertThat(outcomes).anyMatch(outcome -> outcome != WriteTrial.Outcome.ACKNOWLEDGED);
    }

    private static Multiset<WriteTrial.Outcome> runAll(String what, List<Request> calls, IntFunction<WriteTrial.Outcome> run)
    {
        Multiset<WriteTrial.Outcome> outcomes = HashMultiset.create(ReadAhead.map(IntStream.range(0, calls.size()).iterator(), 4, call -> {
            try {
                return run.apply(call);
            }
            catch (RuntimeException | AssertionError e) {
                throw new AssertionError("%s at call %s, %s: %s".formatted(what, call, calls.get(call), e.getMessage()), e);
            }
        }).toList());
        log.warn("%s: %s calls, %s", what, calls.size(), outcomes);
        return outcomes;
    }

    private static ObservedFileSystem.Listener cancelling(String schema, int call)
    {
        AtomicInteger calls = new AtomicInteger();
        return new ObservedFileSystem.Listener()
        {
            @Override
            public void before(Request request)
            {
                if (WriteTrial.scope(schema).test(request) && calls.getAndIncrement() == call) {
                    // From another thread, as a client's would be
                    CompletableFuture.runAsync(() -> queries(schema).forEach(dispatcher()::cancelQuery), ReadAhead.executor()).join();
                }
            }

            @Override
            public void during(Request request)
            {
                before(request);
            }
        };
    }

    // A cancelled statement answers before its tasks have stopped, and one of them may be committing
    private static void awaitTasks(String schema)
    {
        List<QueryId> queries = queries(schema);
        assertEventually(() -> assertThat(TestingSilt.shared().runner().getCoordinator().getTaskManager().getAllTaskInfo())
                .allMatch(task -> !queries.contains(task.taskStatus().taskId().queryId()) || task.taskStatus().state().isDone()));
    }

    private static List<QueryId> queries(String schema)
    {
        return dispatcher().getQueries().stream().filter(query -> query.getSession().getSource().equals(Optional.of(schema))).map(BasicQueryInfo::getQueryId).toList();
    }

    private static DispatchManager dispatcher()
    {
        return TestingSilt.shared().runner().getCoordinator().getDispatchManager();
    }
}
