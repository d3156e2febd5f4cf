package dev.silt.testing.benchmark;

import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What all sides did on one workload. A side that took part has a measurement or a refusal. */
record Outcome(Map<Side, Measurement> measurements, Map<Side, String> refusals)
{
    Optional<Measurement> of(Side side)
    {
        return Optional.ofNullable(measurements.get(side));
    }

    /** How many times faster Silt is than the faster peer. */
    Optional<Double> ratio()
    {
        Optional<Double> peer = Stream.of(Side.PEER, Side.TUNED).flatMap(side -> of(side).stream()).map(Measurement::seconds).min(Comparator.naturalOrder());
        return of(Side.SILT).flatMap(silt -> peer.map(seconds -> seconds / silt.seconds()));
    }

    boolean answersAgree()
    {
        return measurements.values().stream().allMatch(one -> measurements.values().stream().allMatch(one::agreesWith));
    }
}
