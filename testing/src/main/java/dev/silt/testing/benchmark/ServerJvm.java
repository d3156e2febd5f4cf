package dev.silt.testing.benchmark;

import com.google.common.collect.ImmutableList;
import dev.silt.testing.server.ChildProcess;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;

/** Watches a server's JVM from outside, through its garbage collection log and jcmd. */
final class ServerJvm
{
    private static final String COLLECTION_LOG = "gc.log";
    private static final Pattern HEAP_AFTER_COLLECTION = Pattern.compile("\\d+M->(\\d+)M\\(");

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
        List<Long> collections = heapAfterCollections();
        collectionsBefore = collections.size() - 1;
        return collections.getLast();
    }

    /** The most megabytes that a collection has left since {@link #collect}. */
    long peak()
            throws IOException
    {
        return heapAfterCollections().stream().skip(collectionsBefore).mapToLong(Long::longValue).max().orElseThrow();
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

    private List<Long> heapAfterCollections()
            throws IOException
    {
        return HEAP_AFTER_COLLECTION.matcher(Files.readString(folder.resolve(COLLECTION_LOG))).results().map(match -> Long.valueOf(match.group(1))).toList();
    }

    private void command(String command)
            throws IOException, InterruptedException
    {
        process.requireAlive();
        Programs.run(folder, ChildProcess.javaTool("jcmd"), String.valueOf(process.pid()), command);
    }
}
