package dev.silt.metadata;

import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.schema.Column;
import dev.silt.metadata.snapshot.Snapshot;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;

import static io.trino.spi.type.BigintType.BIGINT;
import static org.assertj.core.api.Assertions.assertThat;

final class TestLargeCommit
{
    private static final int FILES = 110_000;

    @Test
    void aCommitOfOneGigabyteLoadsInAQuarterOfThat(@TempDir Path folder)
            throws IOException, InterruptedException
    {
        TestingTable table = new TestingTable(folder).create();
        Path commit = table.file(LogFile.prefix(1) + ".json");
        String line = TestingTable.line(TestingTable.addFile("file#", "{\"minValues\":{\"id\":#,\"wide\":\"" + "x".repeat(10_000) + "\"},\"maxValues\":{\"id\":#}}"));
        Files.write(commit, (Iterable<String>) IntStream.range(0, FILES).mapToObj(index -> line.replace("#", Integer.toString(index)))::iterator);
        assertThat(Files.size(commit)).isGreaterThan(1L << 30);

        assertThat(JavaProgram.run(folder, "-Xmx256m", TestLargeCommit.class.getName(), folder.toString())).containsExactly("file77777");
    }

    static void main(String[] arguments)
    {
        try (DeltaTable table = DeltaTable.open(arguments[0])) {
            Snapshot snapshot = table.latest();
            TupleDomain<Column> filter = TupleDomain.withColumnDomains(Map.of(snapshot.schema().column("id").orElseThrow(), Domain.singleValue(BIGINT, 77_777L)));
            table.files(snapshot, filter).drain(file -> System.out.println(file.path()));
        }
    }
}
