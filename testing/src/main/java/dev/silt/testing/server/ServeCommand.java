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

    @Option(names = "--warehouse", paramLabel = "DIR", description = "The folder of schemas and tables. Default: .silt/warehouse")
    Path warehouse = checkout.state("warehouse");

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
        try (LocalServer server = LocalServer.builder(checkout.distribution(), etc, folder).port(freePort).warehouse(warehouse).workers(workers).start()) {
            System.out.printf("Silt is ready at %s, with its tables in %s%n", server.uri(), warehouse.toAbsolutePath());
            System.out.println("Connect with: ./silt sql" + (freePort == DEFAULT_PORT ? "" : " --port " + freePort));
            CommandException exit = server.awaitExit();
            if (stopping) {
                return 0;
            }
            throw exit;
        }
    }
}
