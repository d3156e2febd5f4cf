package dev.silt.testing.benchmark;

import com.google.common.collect.ImmutableList;
import com.google.common.io.Closer;
import dev.silt.testing.server.Checkout;
import dev.silt.testing.server.ChildProcess;
import dev.silt.testing.server.Client;
import dev.silt.testing.server.CommandException;
import dev.silt.testing.server.Commands;
import dev.silt.testing.server.Distribution;
import dev.silt.testing.server.Folders;
import dev.silt.testing.server.LocalServer;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.util.concurrent.Uninterruptibles.sleepUninterruptibly;

@Command(name = "silt bench", description = "Races Silt against Trino's built-in Delta Lake connector on a local S3 server.", sortOptions = false, usageHelpWidth = 130)
public final class BenchCommand
        implements Callable<Integer>
{
    private static final int S3_LATENCY_MILLIS = 20;

    @Option(names = "--only", split = ",", paramLabel = "NAME", description = "Workloads whose names start so, such as lookup,merge. The controls always run")
    List<String> only = new ArrayList<>();

    @Option(names = "--skip", split = ",", paramLabel = "NAME", description = "Leave out the workloads whose names start so")
    List<String> skip = new ArrayList<>();

    @Option(names = "--list", description = "Print the workloads and their statements")
    boolean list;

    @Option(names = "--sides", split = ",", paramLabel = "SIDE", defaultValue = "silt,peer,tuned", description = "Default: ${DEFAULT-VALUE}")
    Set<Side> sides;

    @Option(names = "--latency", paramLabel = "MILLISECONDS", description = "Added to each storage request. Default: none")
    int latencyMillis;

    @Option(names = "--heap", paramLabel = "SIZE", description = "Of each server. Default: ${DEFAULT-VALUE}")
    String heap = "5g";

    @Option(names = "--property", paramLabel = "NAME=VALUE", description = "A property for Silt's catalog")
    Map<String, String> siltProperties = new HashMap<>();

    @Mixin
    Method method = new Method();

    @Mixin
    Sizes sizes = new Sizes();

    @Option(names = {"-h", "--help"}, usageHelp = true, description = "Show this help")
    boolean help;

    public static void main(String[] arguments)
    {
        Commands.runAndExit(new CommandLine(new BenchCommand()), arguments);
    }

    @Override
    public Integer call()
            throws IOException, InterruptedException
    {
        method.validate();
        sizes.validate();
        List<Contest> contests = select(Workloads.all(sizes), only).stream().filter(contest -> skip.stream().noneMatch(contest.name()::startsWith)).toList();
        if (list) {
            contests.forEach(contest -> System.out.printf("%-30s%s%n", contest.name(), contest.describe()));
            return 0;
        }

        Path folder = Checkout.current().state("bench");
        try (Closer closer = Closer.create()) {
            Minio minio = closer.register(new Minio(folder.resolve("minio")));
            Bucket store = closer.register(new Bucket(minio, folder.resolve("staging")));
            URI storage = delayed(closer, minio, latencyMillis);
            URI distantStorage = delayed(closer, minio, S3_LATENCY_MILLIS);
            Map<Side, LocalServer> servers = new EnumMap<>(Side.class);
            for (Side side : sides) {
                servers.put(side, closer.register(start(side, folder, storage, distantStorage)));
            }

            Report report = new Report(System.out);
            Chart chart = new Chart();
            for (Contest contest : contests) {
                if (sides.contains(Side.SILT) || contest.goal().setup().involvesPeer()) {
                    Outcome outcome = switch (contest) {
                        case Workload workload -> Race.run(workload, method, servers, store, minio);
                        case Listing listing -> listing.run(method, store);
                    };
                    report.add(contest, outcome);
                    chart.add(contest, outcome);
                }
            }
            System.err.println("The chart is in " + Files.writeString(folder.resolve("chart.svg"), chart.toSvg()));
            return report.finish() ? 0 : 1;
        }
    }

    private static URI delayed(Closer closer, Minio minio, int millis)
            throws IOException
    {
        return Minio.endpoint(millis <= 0 ? minio.port() : closer.register(new LatencyProxy(minio.port(), () -> sleepUninterruptibly(Duration.ofMillis(millis)))).port());
    }

    static List<Contest> select(List<Contest> all, List<String> prefixes)
    {
        for (String prefix : prefixes) {
            if (all.stream().noneMatch(workload -> workload.name().startsWith(prefix))) {
                throw new CommandException("no workload's name starts with '%s': see --list".formatted(prefix));
            }
        }
        return all.stream()
                .filter(workload -> prefixes.isEmpty() || workload.goal() instanceof Goal.Control || prefixes.stream().anyMatch(workload.name()::startsWith))
                .collect(toImmutableList());
    }

    private LocalServer start(Side side, Path benchFolder, URI storage, URI distantStorage)
            throws IOException, InterruptedException
    {
        Checkout checkout = Checkout.current();
        Distribution distribution = side == Side.SILT ? checkout.distribution() : Peer.install(benchFolder);
        Path folder = Folders.recreate(benchFolder.resolve(side.label()));
        System.err.printf("Starting %s, Trino %s, in %s%n", side.label(), distribution.version(), folder);
        Path etc = side.configure(checkout.etc(), folder, storage, distantStorage, siltProperties);
        LocalServer server = LocalServer.builder(distribution, etc, folder).jvmOptions(ServerJvm.options(heap)).start();
        // The peer's node announces its catalogs some seconds after itself
        ChildProcess.awaitReady(ImmutableList.of(server.coordinator()), () -> {
            try (Client client = server.connect("tpch", "tiny")) {
                return !client.execute("SELECT * FROM region").rows().isEmpty();
            }
        });
        return server;
    }
}
