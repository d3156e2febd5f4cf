package dev.silt.testing.unity;

import com.google.common.collect.ImmutableList;
import com.sun.net.httpserver.HttpServer;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Passes requests on to the real server, and lets a test lose, delay or refuse some.
 */
final class UnityProxy
        implements AutoCloseable
{
    private final String target = UnityServer.shared().url();
    private final List<Http.Call> calls = new CopyOnWriteArrayList<>();
    private final HttpServer server = Http.serve(this::answer);
    private volatile Function<Http.Call, Http.Answer> behaviour = this::pass;

    String url()
    {
        return Http.url(server);
    }

    Http.Answer pass(Http.Call call)
    {
        return call.sendTo(target);
    }

    /**
     * Runs an action while some requests are handled otherwise, and returns all requests.
     */
    List<Http.Call> during(Predicate<Http.Call> chosen, Function<Http.Call, Http.Answer> handler, Runnable action)
    {
        calls.clear();
        behaviour = call -> chosen.test(call) ? handler.apply(call) : pass(call);
        try {
            action.run();
            return ImmutableList.copyOf(calls);
        }
        finally {
            behaviour = this::pass;
        }
    }

    List<Http.Call> during(Runnable action)
    {
        return during(_ -> false, this::pass, action);
    }

    static Predicate<Http.Call> first(Predicate<Http.Call> chosen)
    {
        AtomicBoolean seen = new AtomicBoolean();
        return call -> chosen.test(call) && !seen.getAndSet(true);
    }

    @Override
    public void close()
    {
        server.stop(0);
    }

    private Http.Answer answer(Http.Call call)
    {
        calls.add(call);
        return behaviour.apply(call);
    }
}
