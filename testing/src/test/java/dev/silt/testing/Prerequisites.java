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
 * What the tests need, and Maven cannot supply.
 */
public final class Prerequisites
{
    // Where .ci/run installs: a conda prefix for each program, and one npm prefix
    private static final Path PROGRAMS = Path.of("../.silt/programs").toAbsolutePath().normalize();

    private Prerequisites() {}

    /**
     * Without the program the calling test is skipped, or fails in CI.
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
}
