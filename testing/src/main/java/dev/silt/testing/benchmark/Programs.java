package dev.silt.testing.benchmark;

import com.google.common.base.Splitter;
import dev.silt.testing.server.CommandException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Runs other programs to their end. */
final class Programs
{
    private Programs() {}

    /** Returns what the program printed. */
    static String run(Path folder, String... command)
            throws IOException, InterruptedException
    {
        Process process = new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new CommandException("%s failed:%n%s".formatted(String.join(" ", command), output));
        }
        return output;
    }

    static Optional<Path> find(String program)
    {
        return Splitter.on(':').splitToStream(System.getenv("PATH")).map(folder -> Path.of(folder, program).toAbsolutePath()).filter(Files::isExecutable).findFirst();
    }
}
