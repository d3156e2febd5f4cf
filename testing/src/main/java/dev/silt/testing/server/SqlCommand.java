package dev.silt.testing.server;

import com.google.common.collect.ImmutableList;
import org.jline.utils.Signals;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Unmatched;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

@Command(name = "silt sql", description = "Opens the Trino CLI on a local server. Every option but --port is the CLI's.")
public final class SqlCommand
        implements Callable<Integer>
{
    @Option(names = "--port", paramLabel = "N")
    int port = ServeCommand.DEFAULT_PORT;

    @Unmatched
    List<String> cliOptions = new ArrayList<>();

    public static void main(String[] arguments)
    {
        Commands.runAndExit(new CommandLine(new SqlCommand()).setExpandAtFiles(false), arguments);
    }

    @Override
    public Integer call()
            throws IOException, InterruptedException
    {
        try {
            new Socket(InetAddress.getLoopbackAddress(), port).close();
        }
        catch (IOException | IllegalArgumentException _) {
            throw new CommandException("no server listens on port %s: start one with ./silt serve".formatted(port));
        }
        return runCli(port, cliOptions);
    }

    public static List<String> cliCommand(int port, List<String> options)
    {
        return ImmutableList.<String>builder()
                .add(ChildProcess.javaTool("java"), "--enable-native-access=ALL-UNNAMED", "-Dorg.jline.terminal.dumb=true", "-jar", Checkout.current().cliJar().toString())
                .add("--server", LocalServer.uri(port).toString())
                .addAll(options)
                .build();
    }

    /** Hands the terminal to the CLI, and returns its exit status. */
    static int runCli(int port, List<String> options)
            throws IOException, InterruptedException
    {
        // Ctrl-C is for the CLI, which cancels its query
        Signals.register("INT", () -> {});
        Process cli = new ProcessBuilder(cliCommand(port, options)).inheritIO().start();
        Runtime.getRuntime().addShutdownHook(new Thread(cli::destroy));
        return cli.waitFor();
    }
}
