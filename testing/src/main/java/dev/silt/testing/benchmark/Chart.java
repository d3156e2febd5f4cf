package dev.silt.testing.benchmark;

import com.google.common.collect.Ordering;
import com.google.common.math.LongMath;

import java.util.ArrayList;
import java.util.List;

import static java.util.Comparator.comparingDouble;

/** Draws ratios as bars on a logarithmic scale, each with a mark at its goal. */
final class Chart
{
    private static final int LABEL_WIDTH = 170;
    private static final int DECADE_WIDTH = 130;
    private static final int DECADES = 4;
    private static final int ROW_HEIGHT = 22;
    private static final int TOP = 50;

    private final List<Bar> bars = new ArrayList<>();

    private record Bar(String name, double ratio, double goal) {}

    /** Rows whose goal is only to be no slower would crowd it. */
    void add(Contest contest, Outcome outcome)
    {
        if (contest.goal() instanceof Goal.Faster goal && goal.factor() > 1 && outcome.answersAgree()) {
            outcome.ratio().ifPresent(ratio -> bars.add(new Bar(contest.name(), ratio, goal.factor())));
        }
    }

    String toSvg()
    {
        int bottom = TOP + bars.size() * ROW_HEIGHT;
        StringBuilder svg = new StringBuilder("""
                <svg xmlns="http://www.w3.org/2000/svg" width="%s" height="%s" font-family="sans-serif" font-size="12">
                <rect width="100%%" height="100%%" fill="white"/>
                <text x="10" y="18" font-weight="bold">Times faster than the peer. A black mark is the goal, and an orange bar misses it.</text>
                """.formatted(position(Math.pow(10, DECADES)) + 60, bottom + 10));
        for (int decade = 0; decade <= DECADES; decade++) {
            long factor = LongMath.pow(10, decade);
            svg.append("<path d=\"M%s %sV%s\" stroke=\"#ccc\"/>".formatted(position((double) factor), TOP - 5, bottom));
            svg.append("<text x=\"%s\" y=\"%s\" text-anchor=\"middle\">%sx</text>\n".formatted(position((double) factor), TOP - 10, factor));
        }
        int top = TOP;
        for (Bar bar : Ordering.from(comparingDouble(Bar::ratio)).reverse().sortedCopy(bars)) {
            int end = position(bar.ratio());
            svg.append("<text x=\"10\" y=\"%s\">%s</text>".formatted(top + 13, bar.name()));
            svg.append("<rect x=\"%s\" y=\"%s\" width=\"%s\" height=\"14\" fill=\"%s\"/>"
                    .formatted(Math.min(end, position(1)), top + 2, Math.abs(end - position(1)), bar.ratio() >= bar.goal() ? "#2f74b5" : "#e08a1e"));
            svg.append("<path d=\"M%s %sv18\" stroke=\"black\" stroke-width=\"2\"/>".formatted(position(bar.goal()), top));
            svg.append("<text x=\"%s\" y=\"%s\">%s</text>\n".formatted(Math.max(end, position(bar.goal())) + 6, top + 13, Goal.times(bar.ratio())));
            top += ROW_HEIGHT;
        }
        return svg + "</svg>\n";
    }

    private static int position(double ratio)
    {
        return LABEL_WIDTH + (int) Math.round(Math.min(Math.log10(ratio), DECADES) * DECADE_WIDTH);
    }
}
