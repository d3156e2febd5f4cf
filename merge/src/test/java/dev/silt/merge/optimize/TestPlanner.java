package dev.silt.merge.optimize;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.silt.merge.cluster.Curve;
import dev.silt.metadata.action.DataFile;
import dev.silt.metadata.schema.Column;
import org.junit.jupiter.api.Test;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import static java.util.UUID.randomUUID;
import static org.assertj.core.api.Assertions.assertThat;

final class TestPlanner
{
    private static final long GIGABYTE = 1L << 30;
    private static final Clustering HILBERT = new Clustering(Curve.HILBERT, ImmutableList.of(Column.hidden("x", "long", Column.Role.DATA)));
    private static final Goal CLUSTER = new Goal(GIGABYTE / 10, GIGABYTE, 0.05, false, Optional.of(HILBERT));
    private static final Label PLAIN = new Label(ImmutableMap.of(), ImmutableMap.of(), Optional.empty());

    @Test
    void testDailyClusteringRewritesEachRowAFewTimes()
    {
        List<Candidate> table = new ArrayList<>();
        long rewritten = 0;
        for (int day = 0; day < 500; day++) {
            table.add(file(GIGABYTE, PLAIN));
            for (Group group : Planner.plan(CLUSTER, table)) {
                long bytes = Candidate.liveBytes(group.files());
                assertThat(bytes).isLessThanOrEqualTo(150 * GIGABYTE);
                rewritten += bytes;
                table.removeAll(group.files());
                LongStream.range(0, bytes / GIGABYTE).forEach(_ -> table.add(file(GIGABYTE, group.label())));
            }
            assertThat(Planner.plan(CLUSTER, table)).isEmpty();
            assertThat(table.stream().map(Candidate::label).distinct()).hasSizeLessThanOrEqualTo(12);
        }
        assertThat(rewritten).isLessThanOrEqualTo(5 * 500 * GIGABYTE);
    }

    @Test
    void testBinsAreBoundedInFiles()
    {
        List<Candidate> files = Stream.generate(() -> file(1, PLAIN)).limit(25_000).toList();
        assertThat(Planner.plan(new Goal(10, GIGABYTE, 0.05, false, Optional.empty()), files)).map(group -> group.files().size()).containsExactly(10_000, 10_000, 5_000);
    }

    private static Candidate file(long size, Label label)
    {
        return new Candidate(new DataFile(randomUUID().toString(), size, 0, ImmutableMap.of()), 1, label);
    }
}
