package dev.silt.plugin.catalog.unity;

import com.google.common.net.PercentEscaper;
import dev.silt.metadata.storage.TableRoot;

import java.io.IOException;
import java.net.URLDecoder;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Unity Catalog holds a location as a URI, in which a space is {@code %20}; a {@link TableRoot} holds it as the store names it.
 */
final class UnityLocations
{
    private static final PercentEscaper ESCAPER = new PercentEscaper("-._~!$&'()*+,;=:@/", false);

    private UnityLocations() {}

    static String toUri(TableRoot root)
    {
        return ESCAPER.escape(root.url());
    }

    static TableRoot fromUri(String uri, String action)
    {
        try {
            return new TableRoot(URLDecoder.decode(uri.replace("+", "%2B"), UTF_8));
        }
        catch (IllegalArgumentException e) {
            throw UnityClient.failure(action, new IOException("its location is not a URL with a folder: " + uri, e));
        }
    }
}
