package dev.silt.metadata.expression;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.silt.metadata.expression.Node.Literal;
import dev.silt.metadata.expression.Tokens.Sort;
import dev.silt.metadata.expression.Tokens.Token;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

import static java.util.Locale.ENGLISH;

/**
 * Spark's grammar of expressions, by recursive descent.
 */
final class Parser
{
    static final int MAX_DEPTH = 64;

    // From the loosest to the tightest
    private static final List<List<String>> OPERATORS = ImmutableList.of(
            ImmutableList.of("=", "==", "!=", "<>", "<", "<=", ">", ">=", "<=>"),
            ImmutableList.of("+", "-", "||"),
            ImmutableList.of("*", "/", "%", "div"));

    private final Tokens tokens;
    private int nesting;

    private Parser(String text)
    {
        tokens = new Tokens(text);
    }

    static Node parse(String text)
    {
        Parser parser = new Parser(text);
        Node node = parser.expression();
        parser.tokens.next(Sort.END);
        return node;
    }

    private Node expression()
    {
        return nested(() -> chain("or", () -> chain("and", this::negation)));
    }

    private Node nested(Supplier<Node> part)
    {
        checkDepth(++nesting);
        Node node = part.get();
        nesting--;
        return node;
    }

    private Node chain(String keyword, Supplier<Node> part)
    {
        List<Node> parts = separated(keyword, part);
        return parts.size() == 1 ? parts.getFirst() : call(keyword, parts);
    }

    private List<Node> separated(String separator, Supplier<Node> part)
    {
        List<Node> parts = new ArrayList<>();
        do {
            parts.add(part.get());
        }
        while (tokens.accept(separator));
        return parts;
    }

    private Node negation()
    {
        return tokens.accept("not") || tokens.accept("!") ? call("not", nested(this::negation)) : predicate(operand(0));
    }

    private Node predicate(Node value)
    {
        boolean is = tokens.accept("is");
        boolean negated = tokens.accept("not");
        Optional<Node> test = is ? Optional.of(identityTest(value)) : membershipTest(value);
        if (negated) {
            return call("not", test.orElseThrow(tokens::unexpected));
        }
        return test.orElse(value);
    }

    private Node identityTest(Node value)
    {
        if (tokens.accept("null") || tokens.accept("unknown")) {
            return call("isnull", value);
        }
        if (tokens.accept("distinct", "from")) {
            return call("not", call("<=>", value, operand(0)));
        }
        if (tokens.peek().is("true") || tokens.peek().is("false")) {
            return call("<=>", value, primary());
        }
        throw tokens.unexpected();
    }

    private Optional<Node> membershipTest(Node value)
    {
        if (tokens.accept("between")) {
            Node low = operand(0);
            tokens.expect("and");
            return Optional.of(call("between", value, low, operand(0)));
        }
        if (tokens.accept("in", "(")) {
            List<Node> arguments = separated(",", this::expression);
            tokens.expect(")");
            arguments.addFirst(value);
            return Optional.of(call("in", arguments));
        }
        if (tokens.accept("rlike") || tokens.accept("regexp")) {
            return Optional.of(call("rlike", value, operand(0)));
        }
        if (tokens.peek().is("like") || tokens.peek().is("ilike")) {
            String name = tokens.next().lowerCase();
            Node pattern = operand(0);
            return Optional.of(tokens.accept("escape") ? call(name, value, pattern, Literal.of(tokens.next(Sort.STRING))) : call(name, value, pattern));
        }
        return Optional.empty();
    }

    private Node operand(int level)
    {
        if (level == OPERATORS.size()) {
            return signed();
        }
        Node left = operand(level + 1);
        while (OPERATORS.get(level).stream().anyMatch(tokens.peek()::is)) {
            left = call(tokens.next().lowerCase(), left, operand(level + 1));
        }
        return left;
    }

    private Node signed()
    {
        if (tokens.peek(1).sort() != Sort.NUMBER && tokens.accept("-")) {
            return call("negative", nested(this::signed));
        }
        if (tokens.accept("+")) {
            return call("positive", nested(this::signed));
        }
        Node node = primary();
        while (true) {
            if (tokens.accept("[")) {
                node = call("[]", node, expression());
                tokens.expect("]");
            }
            else if (tokens.accept(".")) {
                node = call("[]", node, Literal.of(tokens.name()));
            }
            else if (tokens.accept("::")) {
                node = cast(node, type(), false);
            }
            else {
                return node;
            }
        }
    }

    private Node primary()
    {
        if (tokens.accept("(")) {
            Node node = expression();
            tokens.expect(")");
            return node;
        }
        if (tokens.accept("-")) {
            return Literals.number("-" + tokens.next(Sort.NUMBER));
        }
        return switch (tokens.peek().sort()) {
            case NUMBER -> Literals.number(tokens.next().text());
            case STRING -> Literal.of(string());
            case WORD -> word();
            default -> new Node.Reference(tokens.dottedName());
        };
    }

    private String string()
    {
        StringBuilder text = new StringBuilder();
        while (tokens.peek().sort() == Sort.STRING) {
            text.append(tokens.next().text());
        }
        return text.toString();
    }

    private Node word()
    {
        Token following = tokens.peek(1);
        if (tokens.accept("null")) {
            return new Literal(ValueType.VOID, null);
        }
        if (tokens.peek().is("true") || tokens.peek().is("false")) {
            return new Literal(ValueType.BOOLEAN, tokens.next().is("true"));
        }
        if (tokens.accept("case")) {
            return choice();
        }
        if ((following.sort() == Sort.STRING || following.sort() == Sort.NUMBER) && tokens.accept("interval")) {
            return Literals.interval(tokens);
        }
        if (following.sort() == Sort.STRING) {
            return Literals.typed(tokens.next().lowerCase(), string());
        }
        if (!following.is("(")) {
            return new Node.Reference(tokens.dottedName());
        }
        String name = tokens.next().lowerCase();
        tokens.expect("(");
        Node node = function(name);
        tokens.expect(")");
        return node;
    }

    private Node choice()
    {
        List<Node> arguments = new ArrayList<>();
        boolean simple = !tokens.peek().is("when");
        if (simple) {
            arguments.add(expression());
        }
        tokens.expect("when");
        do {
            arguments.add(expression());
            tokens.expect("then");
            arguments.add(expression());
        }
        while (tokens.accept("when"));
        arguments.add(tokens.accept("else") ? expression() : new Literal(ValueType.VOID, null));
        tokens.expect("end");
        return call(simple ? "case value" : "case when", arguments);
    }

    private Node function(String name)
    {
        if (name.equals("cast") || name.equals("try_cast")) {
            Node value = expression();
            tokens.expect("as");
            return cast(value, type(), name.equals("try_cast"));
        }
        if (name.equals("extract")) {
            String part = tokens.next().lowerCase();
            tokens.expect("from");
            return call(TimeFunctions.extractor(part), expression());
        }
        if (name.equals("trim")) {
            for (var side : ImmutableMap.of("both", "btrim", "leading", "ltrim", "trailing", "rtrim").entrySet()) {
                if (tokens.accept(side.getKey(), "from")) {
                    return call(side.getValue(), expression());
                }
                if (tokens.peek(1).sort() == Sort.STRING && tokens.accept(side.getKey())) {
                    Node characters = expression();
                    tokens.expect("from");
                    return side.getKey().equals("both") ? call("btrim", expression(), characters) : call(side.getValue(), characters, expression());
                }
            }
        }
        List<Node> arguments = tokens.peek().is(")") ? new ArrayList<>() : separated(",", this::expression);
        if (arguments.size() == 1 && (name.equals("substring") || name.equals("substr")) && tokens.accept("from")) {
            arguments.addAll(separated("for", this::expression));
        }
        if (arguments.size() == 1) {
            // Spark has a function named after each type, and these two are casts as well
            Optional<ValueType> target = ValueType.named(name.equals("to_date") || name.equals("to_timestamp") ? name.substring("to_".length()) : name);
            if (target.isPresent()) {
                return cast(arguments.getFirst(), target.get(), false);
            }
        }
        return call(name, arguments);
    }

    private ValueType type()
    {
        String name = tokens.next(Sort.WORD).toLowerCase(ENGLISH);
        if (name.equals("varchar") && tokens.accept("(")) {
            // A cast does not cut a string to this length
            tokens.next(Sort.NUMBER);
            tokens.expect(")");
            return ValueType.STRING;
        }
        ValueType type = ValueType.named(name).orElseThrow(() -> new ExpressionException("casts to %s are not supported".formatted(name)));
        if (type.isDecimal() && tokens.accept("(")) {
            type = ValueType.decimal(Integer.parseInt(tokens.next(Sort.NUMBER)), tokens.accept(",") ? Integer.parseInt(tokens.next(Sort.NUMBER)) : 0);
            tokens.expect(")");
        }
        return type;
    }

    private static Node cast(Node value, ValueType type, boolean orNull)
    {
        return new Node.Cast(value, type, orNull, checkDepth(value.depth() + 1));
    }

    private static Node call(String name, Node... arguments)
    {
        return call(name, ImmutableList.copyOf(arguments));
    }

    private static Node call(String name, List<Node> arguments)
    {
        return new Node.Invocation(name, arguments, checkDepth(arguments.stream().mapToInt(Node::depth).max().orElse(0) + 1));
    }

    private static int checkDepth(int depth)
    {
        if (depth > MAX_DEPTH) {
            throw new ExpressionException("it is nested more than %s levels deep".formatted(MAX_DEPTH));
        }
        return depth;
    }
}
