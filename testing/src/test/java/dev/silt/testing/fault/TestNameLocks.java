package dev.silt.testing.fault;

import dev.silt.testing.SqlTest;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static org.assertj.core.api.Assertions.assertThat;

final class TestNameLocks
        extends SqlTest
{
    @Test
    void theLockOfAKilledServerIsTakenOverOnceItIsOld()
            throws IOException
    {
        String table = create("AS SELECT 1 id");
        Path lock = Files.createDirectories(folder("_silt").resolve("tables")).resolve(table + ".lock");
        Files.writeString(lock, "{\"location\": \"another server\", \"managed\": false}");
        assertFails("DROP TABLE " + table).hasErrorCode(TRANSACTION_CONFLICT).hasMessageContainingAll("10 minutes", lock.toString());

        Files.setLastModifiedTime(lock, FileTime.from(Instant.now().minus(Duration.ofMinutes(11))));
        execute("DROP TABLE " + table);
        assertThat(folder(table)).doesNotExist();
        assertThat(lock).doesNotExist();
    }
}
