package dev.silt.testing.fault;

import dev.silt.testing.SqlTest;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;

import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Watches the syncs that the JVM makes, with its flight recorder.
 */
final class TestDurability
        extends SqlTest
{
    @Test
    void aCommitAndItsFilesAreSyncedInOrderBeforeItIsAcknowledged(@TempDir Path temporary)
            throws IOException
    {
        String table = create("(id, part) WITH (partitioned_by = ARRAY['part'], change_data_feed_enabled = true) AS VALUES (1, 0), (2, 0)");
        silt.awaitCheckpoints();
        Instant acknowledged;
        try (Recording recording = new Recording()) {
            recording.enable("jdk.FileForce").withoutThreshold().withoutStackTrace();
            recording.start();
            execute("UPDATE %s SET part = 1 WHERE id = 1", table);
            recording.stop();
            acknowledged = recording.getStopTime();
            recording.dump(temporary.resolve("events"));
        }
        // A file is synced under its temporary name, and then its folder
        List<String> syncs = RecordingFile.readAllEvents(temporary.resolve("events")).stream()
                .filter(event -> !event.getEndTime().isAfter(acknowledged) && Path.of(event.getString("path")).startsWith(folder(table)))
                .sorted(comparing(RecordedEvent::getEndTime))
                .map(event -> "/" + folder(table).relativize(Path.of(event.getString("path"))).toString().replaceFirst("\\.[^/]*\\.tmp$", "file"))
                .toList();

        assertThat(syncs).containsSequence("/_delta_log/file", "/_delta_log");
        List<String> beforeCommit = syncs.subList(0, syncs.indexOf("/_delta_log/file"));
        assertThat(beforeCommit)
                .containsSubsequence("/file", "/")
                .containsSubsequence("/", "/part=1/file", "/part=1")
                .containsSubsequence("/_change_data", "/_change_data/part=0/file", "/_change_data/part=0")
                .containsSubsequence("/_change_data", "/_change_data/part=1/file", "/_change_data/part=1");
    }
}
