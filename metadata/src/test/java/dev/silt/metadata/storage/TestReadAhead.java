package dev.silt.metadata.storage;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterators;
import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestReadAhead
{
    @Test
    void keepsOrderAndStaysWithinItsWindow()
    {
        AtomicInteger taken = new AtomicInteger();
        try (CloseableIterator<Integer> squares = ReadAhead.map(Stream.generate(taken::incrementAndGet).iterator(), 4, value -> value * value)) {
            assertThat(ImmutableList.copyOf(Iterators.limit(squares, 5))).containsExactly(1, 4, 9, 16, 25);
        }
        assertThat(taken.get()).isLessThanOrEqualTo(5 + 4);
    }

    @Test
    void worksInParallel()
    {
        Phaser together = new Phaser(3);
        assertThat(ReadAhead.map(List.of(1, 2, 3).iterator(), 3, value -> value + together.arriveAndAwaitAdvance()).toList()).containsExactly(2, 3, 4);
    }

    @Test
    void joinsSourcesAndReportsTheirFailure()
    {
        Supplier<CloseableIterator<Integer>> good = () -> CloseableIterator.of(List.of(1, 2, 3));
        Supplier<CloseableIterator<Integer>> bad = () -> good.get().map(value -> 1 / (3 - value));
        assertThat(ReadAhead.merge(List.of(good, good), 2, 1).toList()).containsExactlyInAnyOrder(1, 2, 3, 1, 2, 3);
        assertThatThrownBy(() -> ReadAhead.merge(List.of(good, bad, good), 2, 1).toList()).isInstanceOf(ArithmeticException.class);
    }
}
