package dev.silt.metadata.commit;

import dev.silt.metadata.TestingTable;
import dev.silt.metadata.action.ActionJson;
import dev.silt.metadata.action.CommitInfo;
import dev.silt.metadata.log.LogFile;
import dev.silt.metadata.log.VersionChecksum;
import dev.silt.metadata.snapshot.Snapshot;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Optional;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestCheckedTotals
{
    @Test
    void aChecksumOlderThanItsCommitCountsIfItNamesThatCommit(@TempDir Path folder)
            throws IOException
    {
        TestingTable table = new TestingTable(folder).create().commit(1, "{\"commitInfo\":{\"txnId\":\"ours\"}}", TestingTable.add("a"));
        Snapshot snapshot = TestingTable.newCache().latest(table.store());
        Path checksum = table.file(LogFile.prefix(1) + ".crc");
        for (String id : List.of("ours", "another")) {
            Files.deleteIfExists(checksum);
            CommitInfo info = new CommitInfo(ActionJson.MAPPER.createObjectNode().put("txnId", id));
            VersionChecksum.write(table.store(), 1, snapshot.definition().protocol(), snapshot.definition().metadata(), new VersionChecksum.Totals(2, 200), Optional.of(info));
            Files.setLastModifiedTime(checksum, FileTime.fromMillis(0));
            if (id.equals("ours")) {
                assertThatThrownBy(() -> CheckedTotals.of(table.store(), snapshot)).hasMessageContaining("it says 2, and the log gives 1");
            }
            else {
                assertThat(CheckedTotals.of(table.store(), snapshot).files()).isEqualTo(1);
            }
        }
    }
}
