package dev.silt.merge.optimize;

import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

final class TestWriterSlots
{
    @Test
    void testGrantsInTurnAndSkipsThoseWhoLeft()
    {
        WriterSlots slots = new WriterSlots(1);
        List<CompletableFuture<Void>> requests = Stream.generate(slots::request).limit(4).toList();
        slots.release(requests.get(1));
        assertThat(requests).map(CompletableFuture::isDone).containsExactly(true, false, false, false);
        slots.release(requests.get(0));
        slots.release(requests.get(0));
        assertThat(requests).map(CompletableFuture::isDone).containsExactly(true, false, true, false);
    }
}
