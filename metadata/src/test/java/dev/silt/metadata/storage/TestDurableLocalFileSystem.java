package dev.silt.metadata.storage;

import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoOutputFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

import static com.google.common.collect.Iterables.getOnlyElement;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

final class TestDurableLocalFileSystem
{
    @TempDir
    private Path folder;

    @Test
    void racingWritersHaveOneWinner()
    {
        TrinoOutputFile file = new DurableLocalFileSystem(folder).newOutputFile(Location.of("file:///log/0.json"));
        List<Integer> winners = ReadAhead.map(IntStream.range(0, 16).iterator(), 16, writer -> {
            try {
                file.createExclusive(writer.toString().repeat(10_000).getBytes(UTF_8));
                return List.of(writer);
            }
            catch (IOException e) {
                assertThat(e).isInstanceOf(FileAlreadyExistsException.class);
                return List.<Integer>of();
            }
        }).flatMap(won -> won).toList();

        assertThat(folder.resolve("log/0.json")).hasContent(getOnlyElement(winners).toString().repeat(10_000));
        assertThat(folder.resolve("log").toFile().list()).containsExactly("0.json");
    }

    @Test
    void aFileAppearsWhenItIsClosed()
            throws IOException
    {
        try (OutputStream output = new DurableLocalFileSystem(folder).newOutputFile(Location.of("file:///data")).create()) {
            output.write(new byte[1_000_000]);
            assertThat(folder.resolve("data")).doesNotExist();
        }
        assertThat(folder.resolve("data")).hasSize(1_000_000);
    }
}
