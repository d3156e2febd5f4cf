package dev.silt.testing.benchmark;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

import static java.util.stream.Collectors.joining;

/** What Silt aims for on a workload. */
sealed interface Goal
{
    /** A result to show, and whether it meets the goal where there is one to meet. */
    record Verdict(String result, Optional<Boolean> met)
    {
        static final Verdict UNKNOWN = new Verdict("", Optional.empty());

        Verdict(String result, boolean met)
        {
            this(result, Optional.of(met));
        }
    }

    String description();

    /** Some goals are relative to Silt's measurement of an earlier workload, found by its name. */
    Verdict judge(Outcome outcome, Map<String, Measurement> earlier);

    Setup setup();

    /** How a row is run. Those with a ratio to reach come first, and their full warm-up compiles the code that the others run too. */
    enum Setup
    {
        FULL_RACE,
        SHORT_RACE,
        /** Silt alone, warmed up as the row that it is compared with. */
        FULL_SOLO,
        SHORT_SOLO,
        /** Silt alone, under repeated garbage collections. */
        WEIGHED;

        boolean involvesPeer()
        {
            return this == FULL_RACE || this == SHORT_RACE;
        }

        boolean warmsUpFully()
        {
            return this == FULL_RACE || this == FULL_SOLO;
        }
    }

    /** No Delta table is involved, so the ratio is that of the two engines. */
    record Control()
            implements Goal
    {
        @Override
        public Setup setup()
        {
            return Setup.FULL_RACE;
        }

        @Override
        public String description()
        {
            return "control";
        }

        @Override
        public Verdict judge(Outcome outcome, Map<String, Measurement> earlier)
        {
            return outcome.ratio().map(ratio -> new Verdict(times(ratio), Optional.empty())).orElse(Verdict.UNKNOWN);
        }
    }

    record Faster(double factor)
            implements Goal
    {
        @Override
        public Setup setup()
        {
            return factor > 1 ? Setup.FULL_RACE : Setup.SHORT_RACE;
        }

        @Override
        public String description()
        {
            return times(factor);
        }

        @Override
        public Verdict judge(Outcome outcome, Map<String, Measurement> earlier)
        {
            return outcome.ratio().map(ratio -> new Verdict(times(ratio), ratio >= factor)).orElse(Verdict.UNKNOWN);
        }
    }

    /** A run's last answer is how many statements took effect, and the worst run counts. */
    record AllLand(int statements)
            implements Goal
    {
        @Override
        public Setup setup()
        {
            return Setup.SHORT_RACE;
        }

        @Override
        public String description()
        {
            return statements + " land";
        }

        @Override
        public Verdict judge(Outcome outcome, Map<String, Measurement> earlier)
        {
            String landed = Stream.of(Side.values()).map(side -> outcome.of(side).map(AllLand::landed).map(String::valueOf).orElse("-")).collect(joining(" / "));
            return new Verdict(landed, outcome.of(Side.SILT).map(silt -> landed(silt) == statements));
        }

        private static int landed(Measurement measurement)
        {
            return measurement.answers().stream().mapToInt(answer -> Integer.parseInt(answer.getLast())).min().orElseThrow();
        }
    }

    record TakesAtMost(double factor, String baseline)
            implements Goal
    {
        @Override
        public Setup setup()
        {
            return Setup.FULL_SOLO;
        }

        @Override
        public String description()
        {
            return times(factor) + " " + baseline;
        }

        @Override
        public Verdict judge(Outcome outcome, Map<String, Measurement> earlier)
        {
            return outcome.of(Side.SILT)
                    .flatMap(silt -> Optional.ofNullable(earlier.get(baseline)).map(base -> silt.seconds() / base.seconds()))
                    .map(ratio -> new Verdict(times(ratio), ratio <= factor))
                    .orElse(Verdict.UNKNOWN);
        }
    }

    /** No slower than a peer that can do it, and at most ten times as slow as on a tenth of the input. */
    record Scales(String baseline)
            implements Goal
    {
        @Override
        public Setup setup()
        {
            return Setup.SHORT_RACE;
        }

        @Override
        public String description()
        {
            return "1.00x; 10x the time";
        }

        @Override
        public Verdict judge(Outcome outcome, Map<String, Measurement> earlier)
        {
            Verdict speed = new Faster(1).judge(outcome, earlier);
            Verdict growth = new TakesAtMost(10, baseline).judge(outcome, earlier);
            return new Verdict(
                    (speed.result().isEmpty() ? "-" : speed.result()) + "; " + growth.result(),
                    Stream.concat(speed.met().stream(), growth.met().stream()).reduce(Boolean::logicalAnd));
        }
    }

    record FewRequests(int limit)
            implements Goal
    {
        @Override
        public Setup setup()
        {
            return Setup.SHORT_SOLO;
        }

        @Override
        public String description()
        {
            return limit + " requests";
        }

        @Override
        public Verdict judge(Outcome outcome, Map<String, Measurement> earlier)
        {
            return outcome.of(Side.SILT).map(silt -> new Verdict(silt.requests() + " requests", silt.requests() <= limit)).orElse(Verdict.UNKNOWN);
        }
    }

    record RetainsAtMost(int bytesPerFile, int files)
            implements Goal
    {
        @Override
        public Setup setup()
        {
            return Setup.WEIGHED;
        }

        @Override
        public String description()
        {
            return bytesPerFile + " B a file";
        }

        @Override
        public Verdict judge(Outcome outcome, Map<String, Measurement> earlier)
        {
            return outcome.of(Side.SILT)
                    .map(silt -> (silt.heap().retained() << 20) / files)
                    .map(bytes -> new Verdict(bytes + " B a file", bytes <= bytesPerFile))
                    .orElse(Verdict.UNKNOWN);
        }
    }

    /** The live heap that the engine needs for a statement's other work. */
    record HeapControl()
            implements Goal
    {
        @Override
        public Setup setup()
        {
            return Setup.WEIGHED;
        }

        @Override
        public String description()
        {
            return "control";
        }

        @Override
        public Verdict judge(Outcome outcome, Map<String, Measurement> earlier)
        {
            return outcome.of(Side.SILT).map(silt -> new Verdict(silt.heap().growth() + " MB", Optional.empty())).orElse(Verdict.UNKNOWN);
        }
    }

    /** The live heap while the statement runs, less that of a control. Without one, it includes the engine's. */
    record GrowsAtMost(int megabytes, Optional<String> control)
            implements Goal
    {
        @Override
        public Setup setup()
        {
            return Setup.WEIGHED;
        }

        @Override
        public String description()
        {
            return megabytes + " MB" + (control.isPresent() ? " over control" : "");
        }

        @Override
        public Verdict judge(Outcome outcome, Map<String, Measurement> earlier)
        {
            long engine = control.map(earlier::get).map(measurement -> measurement.heap().growth()).orElse(0L);
            return outcome.of(Side.SILT)
                    .map(silt -> silt.heap().growth() - engine)
                    .map(growth -> new Verdict(growth + " MB", growth <= megabytes))
                    .orElse(Verdict.UNKNOWN);
        }
    }

    static String times(double factor)
    {
        return String.format(Locale.ROOT, factor < 10 ? "%.2fx" : "%.0fx", factor);
    }
}
