package dev.silt.merge.optimize;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.commit.RowMoves;
import io.airlift.slice.Slice;
import org.junit.jupiter.api.Test;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;

import static org.assertj.core.api.Assertions.assertThat;

final class TestRewriteReport
{
    @Test
    void testLargeReportsSurviveAnyOrderOfTheirChunks()
    {
        Random random = new Random(1);
        List<RewriteReport> reports = IntStream.range(0, 2).mapToObj(slice -> {
            byte[] runs = new byte[2_000_000];
            random.nextBytes(runs);
            RowMoves.Output moves = new RowMoves.Output("new", ImmutableList.of("0"), ByteBuffer.wrap(runs), Optional.empty());
            return new RewriteReport(Optional.empty(), ImmutableList.of(new RewriteReport.Written(slice, new DataFile("new", 1, 1, ImmutableMap.of()), Optional.empty(), 1, moves)));
        }).toList();
        List<Slice> chunks = new ArrayList<>(reports.stream().flatMap(report -> report.encode().stream()).toList());
        Collections.shuffle(chunks, random);

        assertThat(chunks).hasSize(6);
        assertThat(RewriteReport.decode(chunks)).containsExactlyInAnyOrderElementsOf(reports);
    }
}
