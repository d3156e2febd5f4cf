package dev.silt.metadata.expression;

import com.google.common.collect.Lists;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static com.google.common.base.Strings.nullToEmpty;
import static dev.silt.metadata.expression.ValueType.BOOLEAN;
import static dev.silt.metadata.expression.ValueType.INT;
import static dev.silt.metadata.expression.ValueType.STRING;
import static io.airlift.slice.Slices.utf8Slice;
import static java.lang.Math.toIntExact;

/**
 * LIKE and regular expressions. Spark's are Java's, which backtrack, so each match has a budget of steps.
 */
final class PatternFunctions
{
    private static final long BASE_STEPS = 10_000_000;
    private static final long STEPS_PER_CHARACTER = 1_000;

    private PatternFunctions() {}

    static void addTo(FunctionTable table)
    {
        table.add("like", 2, 3, PatternFunctions::like);
        table.add("ilike", 2, 3, arguments -> {
            List<Term> lowered = new ArrayList<>(arguments);
            for (int i = 0; i < 2; i++) {
                lowered.set(i, FunctionTable.call("lower", List.of(arguments.get(i))));
            }
            return like(lowered);
        });
        table.add("rlike,regexp,regexp_like", 2, 2, arguments -> matching(BOOLEAN, arguments.getFirst(), regex(arguments), Matcher::find));
        table.add("regexp_extract", 2, 3, arguments -> {
            int group = arguments.size() == 2 ? 1 : toIntExact((long) arguments.getLast().constantValue(INT));
            Pattern pattern = regex(arguments);
            if (group < 0 || group > pattern.matcher("").groupCount()) {
                throw new ExpressionException("the pattern has no group " + group);
            }
            return matching(STRING, arguments.getFirst(), pattern, matcher -> utf8Slice(matcher.find() ? nullToEmpty(matcher.group(group)) : ""));
        });
        table.add("regexp_replace", 3, 3, arguments -> {
            Pattern pattern = regex(arguments);
            return Term.strict(STRING, List.of(arguments.getFirst().coerce(STRING), arguments.getLast().coerce(STRING)), values -> replace(pattern, values.text(0), values.text(1)));
        });
        table.add("split", 2, 2, arguments -> {
            Pattern pattern = regex(arguments);
            if (pattern.pattern().isEmpty()) {
                throw new ExpressionException("split needs a pattern that is not empty");
            }
            return arguments.getFirst().coerce(STRING).map(ValueType.arrayOf(STRING), value ->
                    bounded(((Slice) value).toStringUtf8(), text -> Lists.transform(Arrays.asList(pattern.split(text, -1)), Slices::utf8Slice)));
        });
    }

    static Slice replace(Pattern pattern, String value, String replacement)
    {
        return bounded(value, text -> {
            Matcher matcher = pattern.matcher(text);
            StringBuilder result = new StringBuilder();
            // One replacement may repeat the match many times
            long references = replacement.chars().filter(character -> character == '$').count();
            long counted = value.length();
            while (matcher.find()) {
                long length = result.length() + replacement.length() + references * (matcher.end() - matcher.start());
                Growth.add(length - counted);
                counted = Math.max(counted, length);
                matcher.appendReplacement(result, replacement);
            }
            return utf8Slice(matcher.appendTail(result).toString());
        });
    }

    private static Pattern regex(List<Term> arguments)
    {
        return Pattern.compile(arguments.get(1).constantText());
    }

    private static Term like(List<Term> arguments)
    {
        String escape = arguments.size() == 3 ? arguments.getLast().constantText() : "\\";
        if (escape.length() != 1) {
            throw new ExpressionException("the escape of LIKE must be one character");
        }
        // Each part between two % is matched at the first place where it fits, and never tried again
        StringBuilder regex = new StringBuilder();
        StringBuilder part = new StringBuilder();
        PrimitiveIterator.OfInt characters = arguments.get(1).constantText().codePoints().iterator();
        while (characters.hasNext()) {
            int character = characters.nextInt();
            if (character == escape.charAt(0)) {
                int escaped = characters.hasNext() ? characters.nextInt() : -1;
                if (escaped != '%' && escaped != '_' && escaped != character) {
                    throw new ExpressionException("the escape of LIKE must come before %, _ or itself");
                }
                part.append("\\x{%x}".formatted(escaped));
            }
            else if (character == '%') {
                regex.append("(?>").append(part).append(')');
                part = new StringBuilder(".*?");
            }
            else {
                part.append(character == '_' ? "." : "\\x{%x}".formatted(character));
            }
        }
        return matching(BOOLEAN, arguments.getFirst(), Pattern.compile(regex.append(part).toString(), Pattern.DOTALL), Matcher::matches);
    }

    private static Term matching(ValueType type, Term value, Pattern pattern, Function<Matcher, Object> function)
    {
        return value.coerce(STRING).map(type, bytes -> bounded(((Slice) bytes).toStringUtf8(), text -> function.apply(pattern.matcher(text))));
    }

    private static <T> T bounded(String text, Function<CharSequence, T> search)
    {
        try {
            return search.apply(new MeteredText(text));
        }
        catch (StackOverflowError e) {
            throw new ExpressionException("the pattern recurses too deeply for a string of %s characters".formatted(text.length()), e);
        }
    }

    private static final class MeteredText
            implements CharSequence
    {
        private final String text;
        private long steps;

        MeteredText(String text)
        {
            this.text = text;
            this.steps = BASE_STEPS + STEPS_PER_CHARACTER * text.length();
        }

        @Override
        public char charAt(int index)
        {
            if (--steps < 0) {
                throw new ExpressionException("the pattern takes too many steps for a string of %s characters".formatted(text.length()));
            }
            return text.charAt(index);
        }

        @Override
        public int length()
        {
            return text.length();
        }

        @Override
        public CharSequence subSequence(int start, int end)
        {
            return text.subSequence(start, end);
        }

        @Override
        public String toString()
        {
            return text;
        }
    }
}
