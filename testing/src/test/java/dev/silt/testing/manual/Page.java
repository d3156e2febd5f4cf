package dev.silt.testing.manual;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static java.util.Locale.ENGLISH;

/**
 * A Markdown file of the manual.
 */
record Page(Path file)
{
    static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

    private static final Pattern CODE_BLOCK = Pattern.compile("(?ms)^```.*?^```$");
    private static final Pattern CODE_SPAN = Pattern.compile("`([^`\n]+)`");
    private static final Pattern LINK = Pattern.compile("]\\(([^)\\s]+)\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.+)$");

    static Page named(String path)
    {
        return new Page(ROOT.resolve(path));
    }

    static List<Page> all()
            throws IOException
    {
        try (Stream<Path> files = Stream.concat(Files.list(ROOT), Files.list(ROOT.resolve("docs")))) {
            return files.filter(file -> file.toString().endsWith(".md")).sorted().map(Page::new).toList();
        }
    }

    String text()
    {
        try {
            return Files.readString(file);
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * What stands in backticks.
     */
    List<String> names()
    {
        return inProse(CODE_SPAN);
    }

    List<String> links()
    {
        return inProse(LINK);
    }

    /**
     * As GitHub makes them of the headings.
     */
    List<String> anchors()
    {
        return inProse(HEADING).stream().map(heading -> heading.toLowerCase(ENGLISH).replaceAll("[^\\w -]", "").replace(' ', '-')).toList();
    }

    List<String> inProse(Pattern pattern)
    {
        return pattern.matcher(CODE_BLOCK.matcher(text()).replaceAll("")).results().map(match -> match.group(1)).toList();
    }

    @Override
    public String toString()
    {
        return ROOT.relativize(file).toString();
    }
}
