package dev.silt.testing.server;

import picocli.CommandLine;

import java.sql.SQLException;

/** Turns a command's outcome into what the user sees and the exit status. */
public final class Commands
{
    private Commands() {}

    public static void runAndExit(CommandLine command, String[] arguments)
    {
        command.setCaseInsensitiveEnumValuesAllowed(true);
        command.setExecutionExceptionHandler((exception, _, _) -> {
            if (!(exception instanceof CommandException || exception instanceof SQLException)) {
                throw exception;
            }
            System.err.println("silt: " + exception.getMessage());
            return 1;
        });
        System.exit(command.execute(arguments));
    }
}
