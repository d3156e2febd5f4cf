package dev.silt.testing.benchmark;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.math.Quantiles;
import dev.silt.testing.server.CommandException;
import dev.silt.testing.server.LocalServer;

import java.io.Closeable;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/** Measures one workload: each side warms up, then they take turns. */
final class Race
{
    private static final Duration QUIET_WINDOW = Duration.ofMillis(100);
    private static final int QUIET_ATTEMPTS = 10;
    private static final Duration LONG_QUERY = Duration.ofMinutes(1);

    private final Workload workload;
    private final Method method;
    private final List<ServerJvm> jvms = new ArrayList<>();
    private final List<Lane> lanes = new ArrayList<>();
    private final Map<Side, String> refusals = new EnumMap<>(Side.class);

    private record Lane(Side side, ServerJvm jvm, Trial trial, long heapBefore, List<Trial.Sample> samples) {}

    private interface Step
    {
        void run()
                throws SQLException, IOException, InterruptedException;
    }

    private Race(Workload workload, Method method)
    {
        this.workload = workload;
        this.method = method;
    }

    static Outcome run(Workload workload, Method method, Map<Side, LocalServer> servers, Bucket store, Minio minio)
            throws IOException, InterruptedException
    {
        for (TableContent table : workload.tables().values()) {
            store.generated(table);
        }
        Race race = new Race(workload, method);
        for (Map.Entry<Side, LocalServer> server : servers.entrySet()) {
            ServerJvm jvm = new ServerJvm(server.getValue().coordinator());
            race.jvms.add(jvm);
            if (server.getKey() == Side.SILT || workload.goal().setup().involvesPeer()) {
                race.lanes.add(new Lane(server.getKey(), jvm, new Trial(workload, server.getValue(), store, minio), jvm.collect(), new ArrayList<>()));
            }
        }
        return race.run();
    }

    private Outcome run()
            throws IOException, InterruptedException
    {
        for (Lane lane : lanes) {
            try (Closeable _ = workload.goal().setup() == Goal.Setup.WEIGHED ? lane.jvm().keepCollecting() : () -> {}) {
                attempt(lane, () -> warmUp(lane));
            }
        }

        Optional<Lane> recorded = lanes.stream().filter(lane -> method.record && lane.side() == Side.SILT).findFirst();
        for (int run = 0; run < method.repetitions; run++) {
            // The first run is followed by its check, which would blur the profile
            if (recorded.isPresent() && run == Math.min(1, method.repetitions - 1)) {
                recorded.get().jvm().startRecording(workload.name());
            }
            for (Lane lane : lanes) {
                attempt(lane, () -> takeTurn(lane));
            }
        }
        if (recorded.isPresent()) {
            System.err.println("Recorded " + recorded.get().jvm().stopRecording(workload.name()));
        }

        Map<Side, Measurement> measurements = new EnumMap<>(Side.class);
        for (Lane lane : lanes) {
            attempt(lane, () -> measurements.put(lane.side(), summarize(lane)));
            try {
                lane.trial().cleanUp();
            }
            catch (SQLException e) {
                throw new CommandException("%s could not clean up after %s: %s".formatted(lane.side().label(), workload.name(), e.getMessage()));
            }
        }
        Set<Side> wrong = lanes.stream().filter(lane -> lane.samples().stream().anyMatch(Trial.Sample::wrong)).map(Lane::side).collect(toImmutableSet());
        return new Outcome(measurements, refusals, wrong);
    }

    /** A side that has refused a statement takes no further step. */
    private void attempt(Lane lane, Step step)
            throws IOException, InterruptedException
    {
        try {
            if (!refusals.containsKey(lane.side())) {
                step.run();
            }
        }
        catch (SQLException e) {
            refusals.put(lane.side(), e.getMessage());
        }
    }

    private void warmUp(Lane lane)
            throws SQLException, IOException, InterruptedException
    {
        // A fast side must not reach the table's next checkpoint by warming up more often
        int mostRuns = workload.access() == Workload.Access.COPY_FOR_EACH_SIDE ? Definition.CHECKPOINT_INTERVAL / 2 : Integer.MAX_VALUE;
        Instant end = Instant.now().plus(method.warmUp(workload.goal()));
        for (int run = 0; run == 0 || (run < mostRuns && Instant.now().isBefore(end)); run++) {
            lane.trial().prepare();
            Trial.Sample sample = lane.trial().run(method.repetitions + run, false);
            // A query that runs for a minute warms itself up
            if (workload.isRepeatable() && sample.time().compareTo(LONG_QUERY) >= 0) {
                lane.samples().add(sample);
            }
        }
    }

    private void takeTurn(Lane lane)
            throws SQLException, IOException, InterruptedException
    {
        List<Trial.Sample> samples = lane.samples();
        if (samples.stream().map(Trial.Sample::time).reduce(Duration.ZERO, Duration::plus).toSeconds() < method.timeLimitSeconds) {
            lane.trial().prepare();
            awaitQuiet();
            // A check can cost as much as the statement. It is repeated only where the result depends on a race.
            samples.add(lane.trial().run(samples.size(), samples.isEmpty() || workload.goal() instanceof Goal.AllLand));
        }
    }

    /** A server goes on compiling and collecting after its turn, which must not be charged to the next side. */
    private void awaitQuiet()
            throws InterruptedException
    {
        for (int attempt = 0; attempt < QUIET_ATTEMPTS; attempt++) {
            Duration before = processorTime();
            Thread.sleep(QUIET_WINDOW);
            if (processorTime().minus(before).compareTo(QUIET_WINDOW.dividedBy(4)) < 0) {
                return;
            }
        }
    }

    private Duration processorTime()
    {
        return jvms.stream().map(ServerJvm::processorTime).reduce(Duration.ZERO, Duration::plus);
    }

    private Measurement summarize(Lane lane)
            throws IOException, InterruptedException
    {
        List<Trial.Sample> samples = lane.samples();
        boolean weighed = workload.goal().setup() == Goal.Setup.WEIGHED;
        long peak = lane.jvm().peak(weighed);
        long after = weighed ? lane.jvm().collect() : peak;
        return new Measurement(
                Quantiles.median().compute(Lists.transform(samples, sample -> sample.time().toNanos() / 1e9)),
                Math.round(Quantiles.median().compute(Lists.transform(samples, Trial.Sample::requests))),
                new Measurement.Heap(lane.heapBefore(), Math.max(peak, after), after),
                ImmutableList.copyOf(Lists.transform(samples, Trial.Sample::answer)));
    }
}
