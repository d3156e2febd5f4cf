package dev.silt.testing;

import com.google.common.base.Splitter;
import org.junit.jupiter.api.Assumptions;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;

import static com.google.common.base.Preconditions.checkState;

/**
 * What the tests need beyond their own class path.
 */
public final class Prerequisites
{
    // Where .ci/run installs: a conda prefix for each program, and one npm prefix
    private static final Path PROGRAMS = Path.of("../.silt/programs").toAbsolutePath().normalize();

    private Prerequisites() {}

    /**
     * A program that Maven cannot supply. Without it the calling test is skipped, or fails in CI.
     */
    public static Path program(String name)
    {
        Stream<Path> installed = Stream.ofNullable(PROGRAMS.toFile().listFiles()).flatMap(Arrays::stream)
                .flatMap(prefix -> Stream.of(prefix.toPath().resolve("bin"), prefix.toPath().resolve(".bin")));
        return Stream.concat(installed, Splitter.on(File.pathSeparator).splitToStream(System.getenv("PATH")).map(Path::of))
                .map(folder -> folder.resolve(name).toAbsolutePath())
                .filter(Files::isExecutable)
                .findFirst()
                .orElseGet(() -> missing(name, "put it on PATH, or run .ci/run, which installs it"));
    }

    /**
     * Skips the calling test, or fails it in CI.
     */
    public static <T> T missing(String name, String remedy)
    {
        checkState(!Boolean.parseBoolean(System.getenv("CI")), "%s is missing: %s", name, remedy);
        return skip(name, remedy);
    }

    /**
     * Skips the calling test, with a notice in target/skipped that the silt script shows at the end.
     */
    public static <T> T skip(String name, String remedy)
    {
        String notice = "Skipped the tests that need %s: %s".formatted(name, remedy);
        try {
            Files.writeString(Files.createDirectories(Path.of("target/skipped")).resolve(name), notice + "\n");
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Assumptions.abort(notice);
    }

    /**
     * The class path that testing/NAME/pom.xml describes, for a server in a JVM of its own.
     */
    public static String classPath(String name)
            throws IOException
    {
        Path folder = Files.createDirectories(Path.of("target", name).toAbsolutePath());
        Path file = folder.resolve("class-path");
        Path pom = Path.of(name, "pom.xml").toAbsolutePath();
        if (!Files.exists(file) || Files.getLastModifiedTime(file).compareTo(Files.getLastModifiedTime(pom)) < 0) {
            Files.deleteIfExists(file);
            Path log = folder.resolve("maven.log");
            Process maven = new ProcessBuilder(System.getProperty("silt.maven", "mvn"), "--batch-mode", "--file", pom.toString(), "dependency:build-classpath", "-Dmdep.outputFile=" + file)
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
            checkState(maven.onExit().join().exitValue() == 0, "Maven could not resolve %s: see %s", pom, log);
        }
        return Files.readString(file).strip();
    }
}
