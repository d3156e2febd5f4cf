package dev.silt.testing.server;

import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;

@Command(name = "silt serve", description = "Runs a Trino server with Silt on 127.0.0.1 until it is stopped.", sortOptions = false)
public final class ServeCommand
        implements Callable<Integer>
{
    static final int DEFAULT_PORT = 8080;

    private final Checkout checkout = Checkout.current();

    @Option(names = "--port", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}")
    int port = DEFAULT_PORT;

    @Option(names = "--etc", paramLabel = "DIR", description = "Trino's configuration. Default: etc")
    Path etc = checkout.etc();

    @Option(names = "--warehouse", paramLabel = "DIR", description = "The folder of schemas and tables, or its URL on a store that --etc configures. Default: .silt/warehouse")
    String warehouse = checkout.state("warehouse").toString();

    @Option(names = "--workers", paramLabel = "N", description = "Worker processes. Default: none, and the coordinator works")
    int workers;

    @Option(names = {"-h", "--help"}, usageHelp = true, description = "Show this help")
    boolean help;

    private volatile boolean stopping;

    public static void main(String[] arguments)
    {
        Commands.runAndExit(new CommandLine(new ServeCommand()), arguments);
    }

    @Override
    public Integer call()
            throws IOException, InterruptedException
    {
        if (workers < 0) {
            throw new CommandException("--workers must not be negative");
        }
        int freePort = Ports.requireFree(port);
        Path folder = checkout.state("server-" + freePort);
        System.out.println("Starting Trino, with its log in " + folder.resolve("server.log"));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stopping = true));
        LocalServer.Builder builder = LocalServer.builder(checkout.distribution(), etc, folder).port(freePort).workers(workers);
        boolean isUrl = warehouse.contains("://");
        try (LocalServer server = (isUrl ? builder.warehouse(warehouse) : builder.warehouse(Path.of(warehouse))).start()) {
            System.out.printf("Silt is ready at %s, with its tables in %s%n", server.uri(), isUrl ? warehouse : Path.of(warehouse).toAbsolutePath());
            System.out.println("Connect with: ./silt sql" + (freePort == DEFAULT_PORT ? "" : " --port " + freePort));
            CommandException exit = server.awaitExit(workerExit -> {
                if (!stopping) {
                    System.out.println(workerExit.getMessage());
                }
            });
            if (stopping) {
                return 0;
            }
            throw exit;
        }
    }
}
