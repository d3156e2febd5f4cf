package dev.silt.testing.benchmark;

import com.google.common.collect.ImmutableList;
import dev.silt.testing.server.Distribution;
import dev.silt.testing.server.Folders;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The newest Trino whose server archive is published, cut down to its Delta Lake and TPC-H connectors. */
public final class Peer
{
    private static final String VERSION = "476";

    private Peer() {}

    public static Distribution install(Path folder)
            throws IOException, InterruptedException
    {
        String name = "trino-server-" + VERSION;
        Path home = folder.resolve(name);
        if (!Files.exists(home)) {
            System.err.println("Installing Trino " + VERSION + ", an archive of 820 MB");
            Path download = Folders.recreate(folder.resolve("download"));
            String artifact = "io.trino:trino-server:%s:tar.gz".formatted(VERSION);
            Programs.run(download, System.getProperty("silt.maven"), "--batch-mode", "dependency:copy", "-Dartifact=" + artifact, "-DoutputDirectory=.");
            // Plugins share jars through hard links, so no part of the archive can be unpacked alone
            Programs.run(download, "tar", "-xzf", name + ".tar.gz");
            Path kept = Files.createDirectories(download.resolve("kept/plugin")).getParent();
            for (String part : ImmutableList.of("lib", "plugin/delta-lake", "plugin/tpch")) {
                Files.move(download.resolve(name).resolve(part), kept.resolve(part));
            }
            Files.move(kept, home);
            Folders.delete(download);
        }
        return new Distribution(VERSION, home, ImmutableList.of());
    }

    /** Gives an engine setting of Trino 483 the peer's name for it. */
    static String renameSetting(String line)
    {
        return line.replaceFirst("^dynamic-filtering\\.partitioned\\.", "dynamic-filtering.large-partitioned.")
                .replaceFirst("^dynamic-filtering\\.(?=max-|range-)", "dynamic-filtering.large.")
                .replace("max-response-content-length", "max-content-length");
    }
}
