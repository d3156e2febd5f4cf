package dev.silt.testing.spark;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import com.google.common.io.MoreFiles;
import dev.silt.testing.Prerequisites;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

import static com.google.common.base.Strings.isNullOrEmpty;

/**
 * Finds a JDK that Spark runs on, which Trino's is not.
 */
final class SparkJdk
{
    private static final Pattern VERSION = Pattern.compile("^JAVA_VERSION=\"(17|21)[.\"]", Pattern.MULTILINE);

    private SparkJdk() {}

    /**
     * Skips the calling test if there is none, except in CI.
     */
    static Path require()
            throws IOException
    {
        return find(candidates()).orElseGet(() -> Prerequisites.missing("Spark", "install JDK 17 or 21, or set SPARK_JAVA_HOME to one"));
    }

    private static Optional<Path> find(List<Path> homes)
            throws IOException
    {
        for (Path home : homes) {
            Path release = home.resolve("release");
            if (Files.isExecutable(home.resolve("bin/javac")) && Files.exists(release) && VERSION.matcher(Files.readString(release)).find()) {
                return Optional.of(home.toAbsolutePath());
            }
        }
        return Optional.empty();
    }

    private static List<Path> candidates()
            throws IOException
    {
        String chosen = System.getenv("SPARK_JAVA_HOME");
        if (!isNullOrEmpty(chosen)) {
            return ImmutableList.of(Path.of(chosen));
        }
        List<Path> homes = new ArrayList<>();
        // Such as JAVA_HOME_17_X64
        new TreeMap<>(Maps.filterKeys(System.getenv(), name -> name.startsWith("JAVA_HOME"))).values().forEach(home -> homes.add(Path.of(home)));
        Path user = Path.of(System.getProperty("user.home"));
        for (Path parent : ImmutableList.of(Path.of("/usr/lib/jvm"), Path.of("/Library/Java/JavaVirtualMachines"), user.resolve(".sdkman/candidates/java"), user.resolve(".jdks"))) {
            if (Files.isDirectory(parent)) {
                for (Path home : MoreFiles.listFiles(parent)) {
                    homes.add(home);
                    homes.add(home.resolve("Contents/Home"));
                }
            }
        }
        homes.add(Path.of("../.silt/spark-jdk/lib/jvm"));
        return homes;
    }
}
