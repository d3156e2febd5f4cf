package dev.silt.testing.server;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A service that logs to a file, and that ends no later than this JVM. */
public final class ChildProcess
        implements Closeable
{
    private static final Duration START_TIMEOUT = Duration.ofMinutes(5);
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(20);
    // Ctrl-C reaches every process of a terminal. In the CLI it must cancel a query, not stop the server.
    private static final List<String> IGNORING_INTERRUPTS = ImmutableList.of("sh", "-c", "trap '' INT; exec \"$@\"", "sh");

    private final String name;
    private final Process process;
    private final Path log;

    private ChildProcess(String name, Process process, Path log)
    {
        this.name = name;
        this.process = process;
        this.log = log;
    }

    /** Runs the command in {@code folder}, with its output in NAME.log there. */
    public static ChildProcess start(String name, Path folder, List<String> command, Map<String, String> environment)
            throws IOException
    {
        Path log = folder.resolve(name + ".log");
        ProcessBuilder builder = new ProcessBuilder(ImmutableList.copyOf(Iterables.concat(IGNORING_INTERRUPTS, command)))
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().putAll(environment);
        ChildProcess child = new ChildProcess(name, builder.start(), log);
        Runtime.getRuntime().addShutdownHook(new Thread(child::close));
        return child;
    }

    /** A program of the JDK that runs this one. */
    public static String javaTool(String tool)
    {
        return Path.of(System.getProperty("java.home"), "bin", tool).toString();
    }

    /** Waits until the probe answers true without throwing, and fails as soon as one of the processes has ended. */
    public static void awaitReady(List<ChildProcess> children, Callable<Boolean> probe)
            throws InterruptedException
    {
        Instant deadline = Instant.now().plus(START_TIMEOUT);
        String reason = "not ready";
        while (Instant.now().isBefore(deadline)) {
            children.forEach(ChildProcess::requireAlive);
            try {
                if (probe.call()) {
                    return;
                }
            }
            catch (Exception e) {
                reason = e.toString();
            }
            Thread.sleep(250);
        }
        throw children.getFirst().failure("did not start in time (%s)".formatted(reason));
    }

    public long pid()
    {
        return process.pid();
    }

    public Path log()
    {
        return log;
    }

    /** Completes with the error to report if nobody asked the process to end. */
    CompletableFuture<CommandException> onExit()
    {
        return process.onExit().thenApply(_ -> exitFailure());
    }

    public void requireAlive()
    {
        if (!process.isAlive()) {
            throw exitFailure();
        }
    }

    private CommandException exitFailure()
    {
        return failure("stopped with status " + process.exitValue());
    }

    private CommandException failure(String what)
    {
        return new CommandException("%s %s: see %s".formatted(name, what, log));
    }

    /** Ends the process with SIGKILL, which gives it no chance to tidy up. */
    public void kill()
    {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close()
    {
        process.destroy();
        process.onExit().completeOnTimeout(process, STOP_TIMEOUT.toSeconds(), TimeUnit.SECONDS).join();
        kill();
    }
}
