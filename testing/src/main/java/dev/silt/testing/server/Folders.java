package dev.silt.testing.server;

import com.google.common.io.MoreFiles;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;

/** Whole-folder operations. Neither follows a symbolic link. */
public final class Folders
{
    private Folders() {}

    public static void delete(Path folder)
            throws IOException
    {
        if (Files.exists(folder)) {
            MoreFiles.deleteRecursively(folder, ALLOW_INSECURE);
        }
    }

    public static Path recreate(Path folder)
            throws IOException
    {
        delete(folder);
        return Files.createDirectories(folder);
    }
}
