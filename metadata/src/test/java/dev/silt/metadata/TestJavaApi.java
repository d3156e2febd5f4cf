package dev.silt.metadata;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static dev.silt.metadata.TestingTable.addFile;
import static dev.silt.metadata.TestingTable.line;
import static org.assertj.core.api.Assertions.assertThat;

final class TestJavaApi
{
    @Test
    void theDocumentedExampleRuns(@TempDir Path folder)
            throws IOException, InterruptedException
    {
        Matcher example = Pattern.compile("(?s)```java\n(.*?)```").matcher(Files.readString(Path.of("../docs/java-api.md")));
        assertThat(example.find()).isTrue();
        Path source = Files.writeString(folder.resolve("Example.java"), example.group(1));
        TestingTable table = new TestingTable(folder.resolve("my table")).create(
                line(addFile("small", "{\"minValues\":{\"id\":1},\"maxValues\":{\"id\":99}}")),
                line(addFile("large", "{\"minValues\":{\"id\":50},\"maxValues\":{\"id\":100}}")));

        assertThat(JavaProgram.run(folder, source.toString(), "file://" + table.folder() + "/", "new", "100")).containsExactly("large", "Committed version 1");
        assertThat(table.paths()).containsExactly("large", "new", "small");
    }
}
