package dev.silt.metadata.error;

import com.google.common.base.Ascii;
import jakarta.annotation.Nullable;

/**
 * Input that breaks the Delta protocol. Parsers throw it; the caller that knows the table and the file names them.
 */
public final class MalformedException
        extends RuntimeException
{
    private static final long serialVersionUID = 1;
    private static final int MAX_MESSAGE_LENGTH = 2000;

    public MalformedException(String message)
    {
        this(message, null);
    }

    public MalformedException(String message, @Nullable Throwable cause)
    {
        // It may quote input of any size
        super(Ascii.truncate(message, MAX_MESSAGE_LENGTH, "..."), cause);
    }
}
