package dev.silt.testing.server;

/** A failure whose message tells the user enough, so that a command prints it without a stack trace. */
public final class CommandException
        extends RuntimeException
{
    private static final long serialVersionUID = 1;

    public CommandException(String message)
    {
        super(message);
    }
}
