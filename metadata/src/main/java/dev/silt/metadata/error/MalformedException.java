package dev.silt.metadata.error;

/**
 * Input that breaks the Delta protocol. Parsers throw it; the caller that knows the table and the file names them.
 */
public final class MalformedException
        extends RuntimeException
{
    private static final long serialVersionUID = 1;

    public MalformedException(String message)
    {
        super(message);
    }

    public MalformedException(String message, Throwable cause)
    {
        super(message, cause);
    }
}
