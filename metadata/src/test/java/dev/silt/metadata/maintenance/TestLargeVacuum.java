package dev.silt.metadata.maintenance;

import dev.silt.metadata.DeltaTable;
import dev.silt.metadata.JavaProgram;
import dev.silt.metadata.TestingTable;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.storage.DurableLocalFileSystem;
import dev.silt.metadata.storage.TableRoot;
import io.trino.filesystem.FileEntry;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoOutputFile;
import io.trino.filesystem.local.LocalFileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.BitSet;
import java.util.Collection;
import java.util.Optional;
import java.util.stream.IntStream;

import static com.google.common.base.Preconditions.checkArgument;
import static org.assertj.core.api.Assertions.assertThat;

final class TestLargeVacuum
{
    private static final int FILES = 1_000_000;
    private static final int LIVE_EVERY = 5;
    private static final String NAME = "part=%s/part-00000-5b1e1f0c-93a4-4a55-8a0e-0d6f1c2b7e41-%s.parquet";

    @Test
    void aMillionFilesFitInASmallHeap(@TempDir Path folder)
            throws IOException, InterruptedException
    {
        TestingTable table = new TestingTable(folder).create();
        String line = TestingTable.line(TestingTable.addFile("#", "{}"));
        Iterable<String> adds = IntStream.range(0, FILES / LIVE_EVERY).mapToObj(index -> line.replace("#", path(index * LIVE_EVERY)))::iterator;
        Files.write(table.file(LogFile.prefix(1) + ".json"), adds);

        assertThat(JavaProgram.run(folder, "-Xmx96m", TestLargeVacuum.class.getName(), folder.toString())).containsExactly("800000 reported, 800000 deleted, at most 125 in a request");
    }

    static void main(String[] arguments)
    {
        ImaginedFiles files = new ImaginedFiles(new TableRoot(arguments[0]));
        try (DeltaTable table = DeltaTable.open(arguments[0], files)) {
            long reported = new Vacuum(table.maintained()).run(Duration.ofDays(7), false).deleted().files();
            System.out.printf("%s reported, %s deleted, at most %s in a request%n", reported, files.deleted.cardinality(), files.largestBatch);
        }
    }

    private static String path(int index)
    {
        return NAME.formatted(index % 1000, index);
    }

    /**
     * A real log in a folder that lists a million files more.
     */
    private static final class ImaginedFiles
            extends LocalFileSystem
    {
        private final DurableLocalFileSystem disk = new DurableLocalFileSystem(Path.of("/"));
        private final TableRoot root;
        private final BitSet deleted = new BitSet();
        private int largestBatch;

        ImaginedFiles(TableRoot root)
        {
            super(Path.of("/"));
            this.root = root;
        }

        @Override
        public TrinoOutputFile newOutputFile(Location location)
        {
            return disk.newOutputFile(location);
        }

        @Override
        public FileIterator listFiles(Location location)
                throws IOException
        {
            if (!location.equals(root.location())) {
                return super.listFiles(location);
            }
            return new FileIterator()
            {
                private int index;

                @Override
                public boolean hasNext()
                {
                    return index < FILES;
                }

                @Override
                public FileEntry next()
                {
                    return new FileEntry(root.child(path(index++)), 1, Instant.EPOCH, Optional.empty());
                }
            };
        }

        @Override
        public synchronized void deleteFiles(Collection<Location> locations)
        {
            largestBatch = Math.max(largestBatch, locations.size());
            for (Location location : locations) {
                String name = location.path();
                int index = Integer.parseInt(name.substring(name.lastIndexOf('-') + 1, name.lastIndexOf('.')));
                checkArgument(index % LIVE_EVERY != 0, "%s is live", location);
                deleted.set(index);
            }
        }
    }
}
