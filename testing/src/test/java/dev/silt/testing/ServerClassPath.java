package dev.silt.testing;

import com.google.common.base.Splitter;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

import static com.google.common.base.Preconditions.checkState;

/**
 * The class path of a server that tests start, from its pom under testing/NAME.
 */
public final class ServerClassPath
{
    private ServerClassPath() {}

    /**
     * Runs Maven when the pom has changed or a jar is gone, with its log in target/NAME.
     */
    public static synchronized String resolve(String name)
            throws IOException
    {
        Path folder = Files.createDirectories(Path.of("target", name).toAbsolutePath());
        // Test JVMs run side by side
        try (FileChannel lock = FileChannel.open(folder.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE); FileLock _ = lock.lock()) {
            return resolve(name, folder);
        }
    }

    private static String resolve(String name, Path folder)
            throws IOException
    {
        Path file = folder.resolve("class-path");
        Path pom = Path.of(name, "pom.xml").toAbsolutePath();
        if (!isCurrent(file, pom)) {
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

    private static boolean isCurrent(Path file, Path pom)
            throws IOException
    {
        return Files.exists(file)
                && Files.getLastModifiedTime(file).compareTo(Files.getLastModifiedTime(pom)) >= 0
                && Splitter.on(File.pathSeparator).splitToStream(Files.readString(file).strip()).map(Path::of).allMatch(Files::exists);
    }
}
