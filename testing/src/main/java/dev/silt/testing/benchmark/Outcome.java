package dev.silt.testing.benchmark;

import com.google.common.collect.Maps;

import java.util.Collection;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What all sides did on one workload. A side that took part has a measurement or a refusal.
 *
 * @param wrong the sides whose change left other rows than their own reference query gave
 */
record Outcome(Map<Side, Measurement> measurements, Map<Side, String> refusals, Set<Side> wrong)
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
        Collection<Measurement> trusted = Maps.filterKeys(measurements, side -> !wrong.contains(side)).values();
        return !wrong.contains(Side.SILT) && trusted.stream().allMatch(one -> trusted.stream().allMatch(one::agreesWith));
    }
}
