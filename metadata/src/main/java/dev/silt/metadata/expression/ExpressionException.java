package dev.silt.metadata.expression;

/**
 * An expression that we cannot evaluate, at all or for one row. The caller that knows the table names it.
 */
public final class ExpressionException
        extends RuntimeException
{
    private static final long serialVersionUID = 1;

    ExpressionException(String message)
    {
        super(message);
    }

    ExpressionException(String message, Throwable cause)
    {
        super(message, cause);
    }
}
