package dev.silt.metadata.expression;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;

import static dev.silt.metadata.expression.ValueType.BOOLEAN;
import static dev.silt.metadata.expression.ValueType.DOUBLE;
import static java.lang.Math.addExact;
import static java.lang.Math.multiplyExact;

/**
 * Arithmetic as in Spark's ANSI mode: overflow and division by zero are errors.
 */
final class NumberFunctions
{
    // What a decimal result keeps of its fraction when its digits do not all fit
    private static final int LEAST_SCALE = 6;
    private static final int MAX_ROUNDING_SCALE = 400;

    private enum Operator
    {
        ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, MODULUS
    }

    private NumberFunctions() {}

    static void addTo(FunctionTable table)
    {
        table.add("+", 2, 2, arguments -> TimeFunctions.shift(arguments.getFirst(), arguments.getLast(), 1)
                .or(() -> TimeFunctions.shift(arguments.getLast(), arguments.getFirst(), 1))
                .orElseGet(() -> arithmetic(Operator.ADD, arguments)));
        table.add("-", 2, 2, arguments -> TimeFunctions.shift(arguments.getFirst(), arguments.getLast(), -1).orElseGet(() -> arithmetic(Operator.SUBTRACT, arguments)));
        table.add("*", 2, 2, arguments -> arithmetic(Operator.MULTIPLY, arguments));
        table.add("/", 2, 2, arguments -> arithmetic(Operator.DIVIDE, arguments));
        table.add("%,mod", 2, 2, arguments -> arithmetic(Operator.REMAINDER, arguments));
        table.add("pmod", 2, 2, arguments -> arithmetic(Operator.MODULUS, arguments));
        table.add("div", 2, 2, NumberFunctions::quotient);
        table.add("positive", 1, 1, arguments -> number(arguments.getFirst()));
        table.add("negative", 1, 1, arguments -> signed(number(arguments.getFirst()), Math::negateExact, value -> -value, BigDecimal::negate));
        table.add("abs", 1, 1, arguments -> signed(number(arguments.getFirst()), Math::absExact, Math::abs, BigDecimal::abs));
        table.add("round", 1, 2, arguments -> round(arguments, RoundingMode.HALF_UP));
        table.add("bround", 1, 2, arguments -> round(arguments, RoundingMode.HALF_EVEN));
        table.add("floor", 1, 1, arguments -> whole(number(arguments.getFirst()), RoundingMode.FLOOR, Math::floor));
        table.add("ceil,ceiling", 1, 1, arguments -> whole(number(arguments.getFirst()), RoundingMode.CEILING, Math::ceil));
        table.add("sign,signum", DOUBLE, List.of(DOUBLE), values -> Math.signum(values.real(0)));
        table.add("sqrt", DOUBLE, List.of(DOUBLE), values -> Math.sqrt(values.real(0)));
        table.add("exp", DOUBLE, List.of(DOUBLE), values -> StrictMath.exp(values.real(0)));
        table.add("ln,log", DOUBLE, List.of(DOUBLE), values -> values.real(0) <= 0 ? null : StrictMath.log(values.real(0)));
        table.add("log10", DOUBLE, List.of(DOUBLE), values -> values.real(0) <= 0 ? null : StrictMath.log10(values.real(0)));
        table.add("pow,power", DOUBLE, List.of(DOUBLE, DOUBLE), values -> StrictMath.pow(values.real(0), values.real(1)));
        table.add("isnan", 1, 1, arguments -> {
            Term value = arguments.getFirst().coerce(DOUBLE);
            return Term.of(BOOLEAN, arguments, (page, position) -> value.at(page, position) instanceof Double number && number.isNaN());
        });
    }

    private static Term number(Term term)
    {
        return term.type().isNumber() ? term : term.coerce(DOUBLE);
    }

    private static Term arithmetic(Operator operator, List<Term> arguments)
    {
        ValueType common = ValueType.common(arguments.getFirst().type(), arguments.getLast().type());
        if (common.isDecimal()) {
            List<Term> sides = arguments.stream().map(term -> term.cast(decimalType(term, common))).toList();
            ValueType type = resultType(operator, sides.getFirst().type(), sides.getLast().type());
            return binary(operator, type, sides, (left, right) -> apply(operator, (BigDecimal) left, (BigDecimal) right, type.scale()));
        }
        ValueType type = common.isNumber() && operator != Operator.DIVIDE ? common : DOUBLE;
        List<Term> sides = arguments.stream().map(term -> term.cast(common).coerce(type)).toList();
        if (type.isIntegral()) {
            return binary(operator, type, sides, (left, right) -> apply(operator, left.longValue(), right.longValue()));
        }
        return binary(operator, type, sides, (left, right) -> apply(operator, left.doubleValue(), right.doubleValue()));
    }

    private static Term binary(Operator operator, ValueType type, List<Term> sides, BinaryOperator<Number> function)
    {
        boolean divides = operator.compareTo(Operator.DIVIDE) >= 0;
        return Term.strict(type, sides, values -> {
            Number right = (Number) values.get(1);
            if (divides && right.doubleValue() == 0) {
                throw new ArithmeticException("division by zero");
            }
            return Casts.fit(type, function.apply((Number) values.get(0), right));
        });
    }

    private static ValueType decimalType(Term term, ValueType common)
    {
        if (term.type().equals(ValueType.VOID)) {
            return common;
        }
        // An integer literal has only the digits that it shows
        return term.body() instanceof Term.Literal(Long value) && !term.type().equals(ValueType.BYTE) ? ValueType.decimalFor(BigDecimal.valueOf(value)) : term.type().asDecimal();
    }

    private static ValueType resultType(Operator operator, ValueType left, ValueType right)
    {
        int scale = Math.max(left.scale(), right.scale());
        return switch (operator) {
            case ADD, SUBTRACT -> ValueType.boundedDecimal(Math.max(left.wholeDigits(), right.wholeDigits()) + 1, scale, LEAST_SCALE);
            case MULTIPLY -> ValueType.boundedDecimal(left.wholeDigits() + right.wholeDigits() + 1, left.scale() + right.scale(), LEAST_SCALE);
            case DIVIDE -> ValueType.boundedDecimal(left.wholeDigits() + right.scale(), Math.max(LEAST_SCALE, left.scale() + right.precision() + 1), LEAST_SCALE);
            case REMAINDER, MODULUS -> ValueType.boundedDecimal(Math.min(left.wholeDigits(), right.wholeDigits()), scale, LEAST_SCALE);
        };
    }

    private static long apply(Operator operator, long left, long right)
    {
        return switch (operator) {
            case ADD -> addExact(left, right);
            case SUBTRACT -> Math.subtractExact(left, right);
            case MULTIPLY -> multiplyExact(left, right);
            case DIVIDE -> Math.divideExact(left, right);
            case REMAINDER -> left % right;
            case MODULUS -> left % right < 0 ? (left % right + right) % right : left % right;
        };
    }

    private static double apply(Operator operator, double left, double right)
    {
        return switch (operator) {
            case ADD -> left + right;
            case SUBTRACT -> left - right;
            case MULTIPLY -> left * right;
            case DIVIDE -> left / right;
            case REMAINDER -> left % right;
            case MODULUS -> left % right < 0 ? (left % right + right) % right : left % right;
        };
    }

    private static BigDecimal apply(Operator operator, BigDecimal left, BigDecimal right, int scale)
    {
        return switch (operator) {
            case ADD -> left.add(right);
            case SUBTRACT -> left.subtract(right);
            case MULTIPLY -> left.multiply(right);
            case DIVIDE -> left.divide(right, scale, RoundingMode.HALF_UP);
            case REMAINDER -> left.remainder(right);
            case MODULUS -> left.remainder(right).signum() < 0 ? left.remainder(right).add(right).remainder(right) : left.remainder(right);
        };
    }

    private static Term quotient(List<Term> arguments)
    {
        List<Term> sides = Term.unify(arguments);
        ValueType type = sides.getFirst().type();
        if (!type.isIntegral() && !type.isDecimal()) {
            throw new ExpressionException("DIV takes integers and decimals, not " + type);
        }
        return binary(Operator.DIVIDE, ValueType.LONG, sides, (left, right) -> Casts.exact(left).divideToIntegralValue(Casts.exact(right)));
    }

    private static Term signed(Term term, LongUnaryOperator integral, DoubleUnaryOperator floating, UnaryOperator<BigDecimal> decimal)
    {
        return term.map(term.type(), value -> switch (value) {
            case Long number -> Casts.fit(term.type(), integral.applyAsLong(number));
            case Double number -> floating.applyAsDouble(number);
            default -> decimal.apply((BigDecimal) value);
        });
    }

    private static Term round(List<Term> arguments, RoundingMode mode)
    {
        Term term = number(arguments.getFirst());
        int scale = arguments.size() == 1 ? 0 : Math.clamp((long) arguments.getLast().constantValue(ValueType.INT), -MAX_ROUNDING_SCALE, MAX_ROUNDING_SCALE);
        ValueType source = term.type();
        ValueType type = source.isDecimal() ? ValueType.boundedDecimal(Math.max(source.wholeDigits(), -scale) + 1, Math.clamp(scale, 0, source.scale()), source.scale()) : source;
        return term.map(type, value -> value instanceof Double number && !Double.isFinite(number) ? value : Casts.fit(type, Casts.exact((Number) value).setScale(scale, mode)));
    }

    private static Term whole(Term term, RoundingMode mode, DoubleUnaryOperator floating)
    {
        ValueType source = term.type();
        if (source.isDecimal()) {
            return source.scale() == 0 ? term : term.map(ValueType.boundedDecimal(source.wholeDigits() + 1, 0, 0), value -> ((BigDecimal) value).setScale(0, mode));
        }
        return term.map(ValueType.LONG, value -> value instanceof Double number ? (Object) (long) floating.applyAsDouble(number) : value);
    }
}
