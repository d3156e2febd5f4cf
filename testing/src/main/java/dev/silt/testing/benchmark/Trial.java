package dev.silt.testing.benchmark;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import dev.silt.testing.server.Client;
import dev.silt.testing.server.LocalServer;
import dev.silt.testing.server.SqlCommand;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;

/** One side's part in one workload: its tables, its clients and its runs. */
final class Trial
{
    private static final String SCHEMA = "bench";

    private final Workload workload;
    private final LocalServer server;
    private final Bucket store;
    private final Minio minio;
    private final List<Client> clients = new ArrayList<>();
    private final Set<String> registered = new HashSet<>();
    private final String scratch = Bucket.scratchPrefix();
    private int copies;

    record Sample(Duration time, long requests, List<String> answer, boolean wrong) {}

    Trial(Workload workload, LocalServer server, Bucket store, Minio minio)
    {
        this.workload = workload;
        this.server = server;
        this.store = store;
        this.minio = minio;
    }

    /** Makes ready for a run: the first time, everything; later, a new copy of the target if the workload asks for one. */
    void prepare()
            throws SQLException, IOException
    {
        if (clients.isEmpty()) {
            while (clients.size() < workload.route().clients()) {
                clients.add(server.connect(workload.route().catalog(), SCHEMA));
            }
            execute("CREATE SCHEMA IF NOT EXISTS " + SCHEMA);
        }
        boolean unseen = workload.access() == Workload.Access.UNSEEN_COPY_FOR_EACH_RUN;
        if ((unseen || workload.access() == Workload.Access.COPY_FOR_EACH_RUN) && registered.contains(Workload.TARGET)) {
            unregister(Workload.TARGET);
            store.delete(scratch);
        }
        for (String name : Sets.difference(workload.tables().keySet(), registered).immutableCopy()) {
            String prefix = store.generated(workload.tables().get(name));
            if (workload.access() != Workload.Access.SHARED && name.equals(Workload.TARGET)) {
                String copy = scratch + "/copy-" + copies++;
                store.copy(prefix, copy);
                prefix = copy;
            }
            execute("CALL system.register_table('%s', '%s', '%s')".formatted(SCHEMA, name, Bucket.url(prefix)));
            registered.add(name);
        }
        if (unseen) {
            execute("CALL system.flush_metadata_cache(schema_name => '%s', table_name => '%s')".formatted(SCHEMA, Workload.TARGET));
        }
    }

    Sample run(int number, boolean checked)
            throws SQLException, IOException, InterruptedException
    {
        Workload.Run run = new Workload.Run(number, Bucket.url(scratch + "/created-" + number));
        List<String> statements = workload.statements().apply(run);
        Optional<List<String>> expected = Optional.empty();
        if (checked && workload.reference().isPresent()) {
            expected = Optional.of(comparableRows(execute(workload.reference().get())).toList());
        }
        long requestsBefore = minio.requests();
        long start = System.nanoTime();
        List<Client.Result> results = new ArrayList<>();
        if (workload.route().throughCli()) {
            results.add(executeInCli(Iterables.getOnlyElement(statements)));
        }
        else if (clients.size() == 1) {
            Client.Result result = execute(Iterables.getOnlyElement(statements));
            // Of the two sides' procedures, only Silt's report figures
            if (!statements.getFirst().startsWith("ALTER TABLE")) {
                results.add(result);
            }
        }
        else {
            results.add(executeConcurrently(statements));
        }
        Duration time = Duration.ofNanos(System.nanoTime() - start);
        long requests = minio.requests() - requestsBefore;
        if (checked && workload.check().isPresent()) {
            results.add(execute(workload.check().get().apply(run)));
        }
        boolean wrong = expected.filter(rows -> !rows.equals(comparableRows(results.getLast()).toList())).isPresent();
        return new Sample(time, requests, results.stream().flatMap(Trial::comparableRows).collect(toImmutableList()), wrong);
    }

    /** The CLI is started for the statement, as a script would start it. */
    private Client.Result executeInCli(String sql)
            throws IOException, InterruptedException
    {
        List<String> command = SqlCommand.cliCommand(server.port(), ImmutableList.of("--catalog", workload.route().catalog(), "--schema", SCHEMA, "--timezone", "UTC", "--execute", sql));
        String output = Programs.run(server.coordinator().log().getParent(), command.toArray(String[]::new));
        return new Client.Result(ImmutableList.of("output"), output.lines().map(List::of).toList());
    }

    /** Returns the rows of all queries together. */
    private Client.Result executeConcurrently(List<String> statements)
            throws SQLException
    {
        Queue<String> remaining = new ConcurrentLinkedQueue<>(statements);
        Queue<List<String>> rows = new ConcurrentLinkedQueue<>();
        Queue<SQLException> failures = new ConcurrentLinkedQueue<>();
        try (ExecutorService executor = Executors.newCachedThreadPool()) {
            clients.forEach(client -> executor.execute(() -> {
                for (String sql = remaining.poll(); sql != null; sql = remaining.poll()) {
                    try {
                        rows.addAll(client.execute(sql).rows());
                    }
                    catch (SQLException e) {
                        failures.add(e);
                    }
                }
            }));
        }
        // Where writers race, the check counts those that did not lose
        if (!failures.isEmpty() && !(workload.goal() instanceof Goal.AllLand)) {
            throw failures.element();
        }
        return new Client.Result(ImmutableList.of(), ImmutableList.copyOf(rows));
    }

    // Generated timestamps are whole seconds, which the peer shows with three zeros and Silt with six
    private static Stream<String> comparableRows(Client.Result result)
    {
        return result.rows().stream().map(row -> String.join(", ", row).replaceAll("\\.0+ UTC", " UTC")).sorted();
    }

    void cleanUp()
            throws SQLException, IOException
    {
        for (String name : ImmutableList.copyOf(registered)) {
            unregister(name);
        }
        store.delete(scratch);
        for (Client client : clients) {
            client.close();
        }
    }

    private void unregister(String name)
            throws SQLException
    {
        registered.remove(name);
        execute("CALL system.unregister_table('%s', '%s')".formatted(SCHEMA, name));
    }

    private Client.Result execute(String sql)
            throws SQLException
    {
        return clients.getFirst().execute(sql);
    }
}
