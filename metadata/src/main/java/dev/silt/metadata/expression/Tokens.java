package dev.silt.metadata.expression;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static java.util.Locale.ENGLISH;

/**
 * The words of an expression, and a cursor over them.
 */
final class Tokens
{
    static final int MAX_LENGTH = 100_000;

    private static final Pattern SPACE = Pattern.compile("[\\s\\h]+|--[^\\r\\n]*|/\\*.*?\\*/", Pattern.DOTALL);
    private static final Pattern NUMBER_TEXT = Pattern.compile("(?i)(?>\\d+\\.?\\d*|\\.\\d+)(?:e[+-]?\\d+)?(?:bd|[lsydf])?(?![\\p{L}\\w])");
    private static final Pattern WORD_TEXT = Pattern.compile("[\\p{L}\\w]+");
    private static final Pattern SYMBOL_TEXT = Pattern.compile("<=>|<>|<=|>=|!=|==|\\|\\||::|[^\\p{L}\\w]");
    private static final Pattern ESCAPE = Pattern.compile("u(\\p{XDigit}{4})|U(00\\p{XDigit}{6})|([01][0-7]{2})|.", Pattern.DOTALL);

    enum Sort
    {
        WORD, QUOTED_NAME, NUMBER, STRING, SYMBOL, END
    }

    record Token(Sort sort, String text)
    {
        boolean is(String keyword)
        {
            return (sort == Sort.WORD || sort == Sort.SYMBOL) && text.equalsIgnoreCase(keyword);
        }

        boolean isName()
        {
            return sort == Sort.WORD || sort == Sort.QUOTED_NAME;
        }

        String lowerCase()
        {
            return text.toLowerCase(ENGLISH);
        }
    }

    private final List<Token> tokens = new ArrayList<>();
    private final String source;
    private int offset;
    private int cursor;

    Tokens(String source)
    {
        if (source.length() > MAX_LENGTH) {
            throw new ExpressionException("it is longer than %s characters".formatted(MAX_LENGTH));
        }
        this.source = source;
        while (offset < source.length()) {
            scan();
        }
        tokens.add(new Token(Sort.END, ""));
    }

    Token peek()
    {
        return peek(0);
    }

    Token peek(int ahead)
    {
        return tokens.get(Math.min(cursor + ahead, tokens.size() - 1));
    }

    Token next()
    {
        Token token = peek();
        cursor++;
        return token;
    }

    String next(Sort sort)
    {
        if (peek().sort() != sort) {
            throw unexpected();
        }
        return next().text();
    }

    String name()
    {
        return next(peek().isName() ? peek().sort() : Sort.WORD);
    }

    /**
     * A name and those that follow it after dots.
     */
    List<String> dottedName()
    {
        List<String> names = new ArrayList<>();
        names.add(name());
        while (peek().is(".") && peek(1).isName()) {
            next();
            names.add(name());
        }
        return names;
    }

    /**
     * Passes over the keywords if they all come next.
     */
    boolean accept(String... keywords)
    {
        for (int i = 0; i < keywords.length; i++) {
            if (!peek(i).is(keywords[i])) {
                return false;
            }
        }
        cursor += keywords.length;
        return true;
    }

    void expect(String keyword)
    {
        if (!accept(keyword)) {
            throw unexpected();
        }
    }

    ExpressionException unexpected()
    {
        return new ExpressionException(peek().sort() == Sort.END ? "it ends too early" : "'%s' is not expected there".formatted(Values.shorten(peek().text())));
    }

    private void scan()
    {
        char first = source.charAt(offset);
        if (first == '`') {
            tokens.add(new Token(Sort.QUOTED_NAME, quoted(false)));
        }
        else if (isQuote(offset)) {
            tokens.add(new Token(Sort.STRING, quoted(true)));
        }
        else if ((first == 'r' || first == 'R') && isQuote(offset + 1)) {
            offset++;
            tokens.add(new Token(Sort.STRING, quoted(false)));
        }
        else if (match(SPACE).isEmpty()) {
            if (source.startsWith("/*", offset)) {
                throw new ExpressionException("a comment is not closed");
            }
            tokens.add(match(NUMBER_TEXT).map(text -> new Token(Sort.NUMBER, text))
                    .or(() -> match(WORD_TEXT).map(text -> new Token(Sort.WORD, text)))
                    .orElseGet(() -> new Token(Sort.SYMBOL, match(SYMBOL_TEXT).orElseThrow())));
        }
    }

    private boolean isQuote(int index)
    {
        return source.startsWith("'", index) || source.startsWith("\"", index);
    }

    private Optional<String> match(Pattern pattern)
    {
        Matcher matcher = pattern.matcher(source).region(offset, source.length());
        if (!matcher.lookingAt()) {
            return Optional.empty();
        }
        offset = matcher.end();
        return Optional.of(matcher.group());
    }

    private String quoted(boolean escapes)
    {
        char quote = source.charAt(offset++);
        StringBuilder text = new StringBuilder();
        while (offset < source.length()) {
            char next = source.charAt(offset++);
            if (next == quote) {
                if (offset == source.length() || source.charAt(offset) != quote) {
                    return text.toString();
                }
                offset++;
            }
            text.append(escapes && next == '\\' ? match(ESCAPE).map(Tokens::unescape).orElse("") : String.valueOf(next));
        }
        throw new ExpressionException("a quote is not closed");
    }

    private static String unescape(String escape)
    {
        if (escape.length() > 2) {
            return Character.toString(escape.length() == 3 ? Integer.parseInt(escape, 8) : Integer.parseInt(escape.substring(1), 16));
        }
        return switch (escape) {
            case "0" -> "\0";
            case "b" -> "\b";
            case "n" -> "\n";
            case "r" -> "\r";
            case "t" -> "\t";
            case "Z" -> "\032";
            // These keep their backslash, for LIKE
            case "%", "_" -> "\\" + escape;
            default -> escape;
        };
    }
}
