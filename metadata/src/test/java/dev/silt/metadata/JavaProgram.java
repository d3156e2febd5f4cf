package dev.silt.metadata;

import com.google.common.collect.Lists;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Runs a program in a process of its own, on this module's class path.
 */
public final class JavaProgram
{
    private JavaProgram() {}

    /**
     * Returns the lines that it printed, and fails unless it succeeded.
     */
    public static List<String> run(Path folder, String... arguments)
            throws IOException, InterruptedException
    {
        List<String> command = Lists.newArrayList(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-cp", System.getProperty("java.class.path"));
        command.addAll(List.of(arguments));
        Path errors = folder.resolve("errors");
        Process process = new ProcessBuilder(command).redirectError(errors.toFile()).start();
        List<String> lines = process.inputReader().lines().toList();
        assertThat(process.waitFor()).as(Files.readString(errors)).isZero();
        return lines;
    }
}
