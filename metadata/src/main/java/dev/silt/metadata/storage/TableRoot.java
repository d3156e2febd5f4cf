package dev.silt.metadata.storage;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableSet;
import com.google.common.net.PercentEscaper;
import dev.silt.metadata.error.MalformedException;
import io.airlift.slice.Slice;
import io.trino.filesystem.Location;

import java.net.URLDecoder;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.io.Files.simplifyPath;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Locale.ENGLISH;

/**
 * A table's folder in one spelling, and the rules that turn the paths in its log into locations.
 */
public record TableRoot(String url)
{
    private static final Pattern SCHEME = Pattern.compile("([a-zA-Z][a-zA-Z0-9+.-]*):/");
    private static final Set<String> LOCAL_SCHEMES = ImmutableSet.of("file", "local");
    private static final CharMatcher SLASH = CharMatcher.is('/');
    private static final PercentEscaper PATH_ESCAPER = new PercentEscaper("-_.~/=", false);

    public TableRoot
    {
        url = SLASH.trimTrailingFrom(normalize(url));
        checkArgument(url.contains("://"), "Location is not a URL with a folder, such as s3://bucket/folder or file:///folder: %s", url);
    }

    public Location location()
    {
        return Location.of(url + "/");
    }

    public Location child(String name)
    {
        return Location.of(url + "/" + name);
    }

    public boolean isLocal()
    {
        return url.startsWith("file:");
    }

    public boolean contains(TableRoot other)
    {
        return (other.url + "/").startsWith(url + "/");
    }

    /**
     * The location of a file that the log names by a relative or absolute URI.
     */
    public Location resolve(String logPath)
    {
        String key = key(logPath);
        if (!hasScheme(key)) {
            return child(key);
        }
        if (key.startsWith("file:") && !isLocal()) {
            throw new MalformedException("a table that is not on a local disk may not name the local file " + key);
        }
        return Location.of(key);
    }

    /**
     * One spelling for all log paths that name the same file: decoded, and relative when the file is inside the table.
     */
    public String key(String logPath)
    {
        // Decided before decoding, since an encoded colon is part of a name
        if (!logPath.startsWith("/") && !hasScheme(logPath)) {
            String relative = decode(logPath);
            return hasScheme(relative) ? url + "/" + relative : relative;
        }
        String absolute = normalize(logPath.startsWith("/") ? authority() + decode(logPath) : decode(logPath));
        return absolute.startsWith(url + "/") ? absolute.substring(url.length() + 1) : absolute;
    }

    /**
     * Whether {@link #key} is sure to return this path unchanged.
     */
    public static boolean isPlain(Slice logPath)
    {
        return logPath.length() > 0 && logPath.getByte(0) != '/' && logPath.indexOfByte('%') < 0 && logPath.indexOfByte(':') < 0;
    }

    /**
     * One scheme for all that name the same objects, such as s3 for s3a.
     */
    public static String withPlainScheme(String url)
    {
        return url.replaceFirst("^(?:(s3)[an]|(abfs|wasb)s):", "$1$2:");
    }

    public static String toLogPath(String relativePath)
    {
        return PATH_ESCAPER.escape(relativePath);
    }

    @Override
    public String toString()
    {
        return url;
    }

    /**
     * The scheme and the bucket.
     */
    String authority()
    {
        int end = url.indexOf('/', url.indexOf("://") + 3);
        return end < 0 ? url : url.substring(0, end);
    }

    private static boolean hasScheme(String path)
    {
        // Few paths have a colon, and the pattern is slow to refuse a file's name
        return path.indexOf(':') >= 0 && SCHEME.matcher(path).lookingAt();
    }

    private static String decode(String path)
    {
        try {
            return URLDecoder.decode(path.replace("+", "%2B"), UTF_8);
        }
        catch (IllegalArgumentException e) {
            throw new MalformedException("path is not a valid URI: " + path, e);
        }
    }

    private static String normalize(String location)
    {
        String url = location.startsWith("/") ? "file:" + location : location;
        Matcher matcher = SCHEME.matcher(url);
        if (!matcher.lookingAt()) {
            return url;
        }
        String scheme = matcher.group(1).toLowerCase(ENGLISH);
        String rest = url.substring(scheme.length() + 1);
        if (LOCAL_SCHEMES.contains(scheme)) {
            return "file://" + simplifyPath(rest.replaceFirst("^//localhost/", "/"));
        }
        return scheme + ":" + rest;
    }
}
