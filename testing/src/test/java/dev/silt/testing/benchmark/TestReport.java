package dev.silt.testing.benchmark;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.MoreCollectors;
import org.junit.jupiter.api.Test;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

final class TestReport
{
    private final ByteArrayOutputStream output = new ByteArrayOutputStream();
    private final Report report = new Report(new PrintStream(output, true, UTF_8));

    @Test
    void testRatioIsAgainstFasterPeer()
    {
        add("lookup-first", ImmutableMap.of(Side.SILT, measured(0.5, "a", "b"), Side.PEER, measured(9, "a"), Side.TUNED, measured(2, "a", "b")), ImmutableMap.of());

        assertThat(report.finish()).isTrue();
        assertThat(text()).contains("| lookup-first | 0.500 | 9.000 | 2.000 | 4.00x | 5.00x | no | 3 / 3 / 3 | 70 / 70 / 70 |");
    }

    @Test
    void testDifferentAnswersGetNoRatio()
    {
        add("lookup-first", ImmutableMap.of(Side.SILT, measured(0.1, "a", "b"), Side.PEER, measured(9, "a", "c")), ImmutableMap.of());

        assertThat(report.finish()).isFalse();
        assertThat(text()).contains("| ANSWERS DIFFER | 5.00x | no |", "peer answered [[a], [c]]");
    }

    @Test
    void testRefusal()
    {
        add("small-files-optimize", ImmutableMap.of(Side.PEER, measured(4, "a")), ImmutableMap.of(Side.SILT, "no such procedure"));

        assertThat(report.finish()).isTrue();
        assertThat(text()).contains("| small-files-optimize | refused | 4.000 | - | | 2.00x | no |", "silt refused: no such procedure");
    }

    @Test
    void testGrowthIsAgainstEarlierRow()
    {
        add("lookup-again", ImmutableMap.of(Side.SILT, measured(0.1, "a")), ImmutableMap.of());
        add("growth-lookup", ImmutableMap.of(Side.SILT, measured(0.15, "b")), ImmutableMap.of());

        assertThat(text()).contains("| 1.50x | 2.00x lookup-again | yes |");
    }

    @Test
    void testTenfoldInputMustBeatPeerAndScale()
    {
        add("wide-vacuum", ImmutableMap.of(Side.SILT, measured(0.1, "a")), ImmutableMap.of());
        add("wide-vacuum-10x", ImmutableMap.of(Side.SILT, measured(2, "a"), Side.PEER, measured(6, "a")), ImmutableMap.of());

        assertThat(text()).contains("| 3.00x; 20x | 1.00x; 10x the time | no |");
    }

    @Test
    void testChartMarksMissedGoal()
    {
        Chart chart = new Chart();
        chart.add(contest("lookup-first"), new Outcome(ImmutableMap.of(Side.SILT, measured(1, "a"), Side.PEER, measured(4, "a")), ImmutableMap.of(), ImmutableSet.of()));

        assertThat(chart.toSvg()).contains(">lookup-first<", "width=\"78\" height=\"14\" fill=\"#e08a1e\"", ">4.00x<");
    }

    @Test
    void testWorstRunOfConcurrentUpdatesCounts()
    {
        add("small-concurrent", ImmutableMap.of(Side.SILT, measured(1, "40", "39"), Side.PEER, measured(1, "2")), ImmutableMap.of());

        assertThat(report.finish()).isTrue();
        assertThat(text()).contains("| 39 / 2 / - | 40 land | no |");
    }

    @Test
    void testWrongPeerIsNamedAndWrongSiltFails()
    {
        Map<Side, Measurement> measurements = ImmutableMap.of(Side.SILT, measured(1, "a"), Side.PEER, measured(3, "b"));
        add("merge-recent", measurements, ImmutableMap.of(), ImmutableSet.of(Side.PEER));
        assertThat(report.finish()).isTrue();
        assertThat(text()).contains("| 3.00x |", "peer left the wrong rows");

        add("merge-recent", measurements, ImmutableMap.of(), ImmutableSet.of(Side.SILT));
        assertThat(report.finish()).isFalse();
    }

    private void add(String name, Map<Side, Measurement> measurements, Map<Side, String> refusals)
    {
        add(name, measurements, refusals, ImmutableSet.of());
    }

    private void add(String name, Map<Side, Measurement> measurements, Map<Side, String> refusals, Set<Side> wrong)
    {
        report.add(contest(name), new Outcome(measurements, refusals, wrong));
    }

    private static Contest contest(String name)
    {
        return Workloads.all(new Sizes()).stream().filter(contest -> contest.name().equals(name)).collect(MoreCollectors.onlyElement());
    }

    private static Measurement measured(double seconds, String... answers)
    {
        return new Measurement(seconds, 3, new Measurement.Heap(50, 70, 60), Stream.of(answers).map(List::of).toList());
    }

    private String text()
    {
        return output.toString(UTF_8).replaceAll(" +", " ");
    }
}
