package dev.silt.merge.optimize;

import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

final class TestWriterSlots
{
    @Test
    void testGrantsInTurnAndSkipsThoseWhoLeft()
    {
        List<WriterSlots.Slot> slots = Stream.generate(new WriterSlots(1)::request).limit(4).toList();
        slots.get(1).release();
        assertThat(slots).map(WriterSlots.Slot::isGranted).containsExactly(true, false, false, false);
        slots.get(0).release();
        slots.get(0).release();
        assertThat(slots).map(WriterSlots.Slot::isGranted).containsExactly(true, false, true, false);
    }
}
