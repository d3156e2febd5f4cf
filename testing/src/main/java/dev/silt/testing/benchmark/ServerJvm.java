package dev.silt.testing.benchmark;

import com.google.common.collect.ImmutableList;
import dev.silt.testing.server.ChildProcess;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/** Watches a server's JVM from outside, through its garbage collection log and jcmd. */
final class ServerJvm
{
    private static final String COLLECTION_LOG = "gc.log";
    private static final Pattern HEAP_AFTER_COLLECTION = Pattern.compile("Pause (\\w+).* \\d+M->(\\d+)M\\(");
    private static final Duration BETWEEN_COLLECTIONS = Duration.ofMillis(200);

    private final ChildProcess process;
    private final Path folder;
    private int collectionsBefore;

    ServerJvm(ChildProcess process)
    {
        this.process = process;
        this.folder = process.log().getParent();
    }

    /** The heap is fixed and touched beforehand, so that no statement pays for growing it. */
    static List<String> options(String heap)
    {
        return ImmutableList.of(
                "-Xms" + heap, "-Xmx" + heap, "-XX:+AlwaysPreTouch",
                "-Xlog:gc:file=" + COLLECTION_LOG + "::filecount=0",
                // Otherwise a full collection leaves some garbage where it lies
                "-XX:MarkSweepDeadRatio=0",
                // So that a recording blames the right line
                "-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints");
    }

    /** Collects all garbage, starts a new peak, and returns the megabytes that are left. */
    long collect()
            throws IOException, InterruptedException
    {
        command("GC.run");
        collectionsBefore = collections().size() - 1;
        return peak(true);
    }

    /** Collects all garbage again and again, until the result is closed. */
    Closeable keepCollecting()
    {
        ScheduledExecutorService collector = Executors.newSingleThreadScheduledExecutor();
        var _ = collector.scheduleWithFixedDelay(() -> {
            try {
                command("GC.run");
            }
            catch (IOException | InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }, 0, BETWEEN_COLLECTIONS.toMillis(), MILLISECONDS);
        return collector::close;
    }

    /**
     * The most megabytes that a collection has left since {@link #collect}.
     *
     * @param live whether only full collections count, which leave no garbage
     */
    long peak(boolean live)
            throws IOException
    {
        return collections().stream()
                .skip(collectionsBefore)
                .filter(collection -> !live || collection.group(1).equals("Full"))
                .mapToLong(collection -> Long.parseLong(collection.group(2)))
                .max()
                .orElseThrow();
    }

    Duration processorTime()
    {
        return ProcessHandle.of(process.pid()).flatMap(handle -> handle.info().totalCpuDuration()).orElse(Duration.ZERO);
    }

    void startRecording(String name)
            throws IOException, InterruptedException
    {
        command("JFR.start name=%s settings=profile filename=%s.jfr".formatted(name, name));
    }

    Path stopRecording(String name)
            throws IOException, InterruptedException
    {
        command("JFR.stop name=" + name);
        return folder.resolve(name + ".jfr");
    }

    private List<MatchResult> collections()
            throws IOException
    {
        return HEAP_AFTER_COLLECTION.matcher(Files.readString(folder.resolve(COLLECTION_LOG))).results().toList();
    }

    private void command(String command)
            throws IOException, InterruptedException
    {
        process.requireAlive();
        Programs.run(folder, ChildProcess.javaTool("jcmd"), String.valueOf(process.pid()), command);
    }
}
