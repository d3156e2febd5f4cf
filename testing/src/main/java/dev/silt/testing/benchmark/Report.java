package dev.silt.testing.benchmark;

import com.google.common.base.Ascii;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

import static java.util.stream.Collectors.joining;

/** Prints a Markdown table, a row at a time. */
final class Report
{
    private static final String ROW = "| %-27s | %8s | %8s | %8s | %-14s | %-23s | %-3s | %-20s | %-18s |%n";

    private final PrintStream output;
    private final Map<String, Measurement> earlier = new HashMap<>();
    private final List<String> notes = new ArrayList<>();
    private boolean answersAgree = true;

    Report(PrintStream output)
    {
        this.output = output;
        output.printf(ROW, "Workload", "Silt, s", "Peer, s", "Tuned, s", "Result", "Goal", "Met", "Storage requests", "Peak heap, MB");
        output.print(ROW.formatted(Collections.nCopies(9, "").toArray()).replace(' ', '-'));
    }

    void add(Contest workload, Outcome outcome)
    {
        Goal.Verdict verdict = workload.goal().judge(outcome, earlier);
        outcome.refusals().forEach((side, reason) -> notes.add("%s: %s refused: %s".formatted(workload.name(), side.label(), reason)));
        outcome.wrong().forEach(side -> notes.add("%s: %s left the wrong rows in the table".formatted(workload.name(), side.label())));
        // Clients that race land different statements on each side
        if (!(workload.goal() instanceof Goal.AllLand) && !outcome.answersAgree()) {
            answersAgree = false;
            verdict = new Goal.Verdict("ANSWERS DIFFER", false);
            outcome.measurements().forEach((side, measurement) -> notes.add(
                    "%s: %s answered %s".formatted(workload.name(), side.label(), Ascii.truncate(measurement.answers().toString(), 1000, "..."))));
        }
        outcome.of(Side.SILT).ifPresent(silt -> earlier.put(workload.name(), silt));
        output.printf(
                ROW,
                workload.name(),
                seconds(outcome, Side.SILT),
                seconds(outcome, Side.PEER),
                seconds(outcome, Side.TUNED),
                verdict.result(),
                workload.goal().description(),
                outcome.refusals().containsKey(Side.SILT) ? "no" : verdict.met().map(met -> met ? "yes" : "no").orElse(""),
                workload instanceof Workload ? bySide(outcome, Measurement::requests) : "",
                workload instanceof Workload ? bySide(outcome, measurement -> measurement.heap().peak()) : "");
    }

    /** Returns whether the sides agreed on every answer. */
    boolean finish()
    {
        output.printf("%nA ratio is against the faster peer. Three figures in a cell are those of Silt, the peer and the tuned peer.%n");
        notes.forEach(note -> output.println("- " + note));
        return answersAgree;
    }

    private static String seconds(Outcome outcome, Side side)
    {
        return outcome.of(side)
                .map(measurement -> String.format(Locale.ROOT, measurement.seconds() < 0.01 ? "%.4f" : "%.3f", measurement.seconds()))
                .orElse(outcome.refusals().containsKey(side) ? "refused" : "-");
    }

    private static String bySide(Outcome outcome, Function<Measurement, Long> figure)
    {
        return Stream.of(Side.values()).map(side -> outcome.of(side).map(figure).map(String::valueOf).orElse("-")).collect(joining(" / "));
    }
}
