package dev.silt.testing;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import dev.silt.testing.ObservedFileSystem.Kind;
import dev.silt.testing.ObservedFileSystem.Request;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Fails storage calls, at random or at one chosen call. Use it with {@link TestingSilt#observing}.
 * A seed fixes which calls fail by their number; threads may still make their calls in another order.
 */
public final class FaultInjector
        implements ObservedFileSystem.Listener
{
    public enum Fault
    {
        /** The call fails and has no effect. */
        REFUSED(1, Kind.values()),
        /** The call takes effect and then fails. */
        LOST_REPLY(1, Kind.WRITE, Kind.DELETE),
        /** The call and the next two are refused. */
        THROTTLED(3, Kind.values()),
        /** The read ends early. */
        CUT_SHORT(1, Kind.READ),
        /** The write fails halfway, and so do the next few. */
        DISK_FULL(4, Kind.WRITE),
        /** The call takes effect, and then storage is out of reach for longer than a commit waits. */
        OUTAGE(24, Kind.WRITE, Kind.DELETE);

        private final int calls;
        private final Set<Kind> kinds;

        Fault(int calls, Kind... kinds)
        {
            this.calls = calls;
            this.kinds = ImmutableSet.copyOf(kinds);
        }

        public boolean appliesTo(Request request)
        {
            return kinds.contains(request.kind());
        }
    }

    private final Predicate<Request> scope;
    private final Function<Request, Optional<Fault>> schedule;
    private final List<Request> calls = new ArrayList<>();
    private final Multiset<Fault> injected = EnumMultiset.create(Fault.class);
    private final Set<Request> losingReply = Sets.newIdentityHashSet();
    private final Set<Request> cut = Sets.newIdentityHashSet();
    private Fault current = Fault.REFUSED;
    private int remainingCalls;

    private FaultInjector(Predicate<Request> scope, Function<Request, Optional<Fault>> schedule)
    {
        this.scope = scope;
        this.schedule = schedule;
    }

    /**
     * Each call in scope starts one of the faults that apply to it, with the given probability.
     */
    public static FaultInjector random(Predicate<Request> scope, long seed, double probability, Set<Fault> faults)
    {
        Random random = new Random(seed);
        return new FaultInjector(scope, request -> {
            List<Fault> candidates = faults.stream().filter(fault -> fault.appliesTo(request)).sorted().toList();
            return candidates.isEmpty() || random.nextDouble() >= probability ? Optional.empty() : Optional.of(candidates.get(random.nextInt(candidates.size())));
        });
    }

    /**
     * Starts the fault at one call, counted from 0 among those in scope that it applies to.
     */
    public static FaultInjector at(Predicate<Request> scope, int call, Fault fault)
    {
        AtomicInteger applicable = new AtomicInteger();
        return new FaultInjector(scope, request -> Optional.of(fault).filter(_ -> fault.appliesTo(request) && applicable.getAndIncrement() == call));
    }

    /**
     * The scope of a local folder and all that is in it.
     */
    public static Predicate<Request> under(Path folder)
    {
        return request -> Path.of("/" + request.path()).startsWith(folder);
    }

    /**
     * The faults started so far.
     */
    public synchronized Multiset<Fault> injected()
    {
        return ImmutableMultiset.copyOf(injected);
    }

    /**
     * The calls in scope so far, failed or not.
     */
    public synchronized List<Request> calls()
    {
        return ImmutableList.copyOf(calls);
    }

    @Override
    public synchronized void before(Request request)
            throws IOException
    {
        if (!scope.test(request)) {
            return;
        }
        calls.add(request);
        if (remainingCalls == 0) {
            schedule.apply(request).ifPresent(fault -> {
                injected.add(fault);
                current = fault;
                remainingCalls = fault.calls;
            });
        }
        if (remainingCalls == 0 || (current == Fault.DISK_FULL && !current.appliesTo(request))) {
            return;
        }
        boolean first = remainingCalls == current.calls;
        remainingCalls--;
        switch (current) {
            case REFUSED -> throw new IOException("Connection refused (injected): " + request);
            case THROTTLED -> throw new IOException("503 Slow Down (injected): " + request);
            case CUT_SHORT, DISK_FULL -> cut.add(request);
            case LOST_REPLY, OUTAGE -> {
                if (!first) {
                    throw new IOException("No route to host (injected): " + request);
                }
                losingReply.add(request);
            }
        }
    }

    @Override
    public void during(Request request)
            throws IOException
    {
        before(request);
    }

    @Override
    public synchronized boolean cutsShort(Request request)
    {
        return cut.remove(request);
    }

    @Override
    public synchronized void after(Request request)
            throws IOException
    {
        if (losingReply.remove(request)) {
            throw new IOException("Read timed out (injected): " + request);
        }
    }
}
