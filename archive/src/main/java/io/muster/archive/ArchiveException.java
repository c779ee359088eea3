package io.muster.archive;

import io.muster.api.Text;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;

/** A folder or an archive breaks a rule or a limit. The message is fit to show to the user. */
public class ArchiveException extends IOException {
    private static final long serialVersionUID = 1;

    /** A file changed between being listed and being read, so another try may succeed. */
    public static final class FileChanged extends ArchiveException {
        private static final long serialVersionUID = 1;

        public FileChanged(String path) {
            super(Text.quote(path) + " changed while it was being read");
        }
    }

    public ArchiveException(String message) {
        super(message);
    }

    /** Describes any failure to pack or unpack. Some of the JDK's exceptions have only a path for a message. */
    public static String describe(IOException failure) {
        String message = String.valueOf(failure.getMessage());
        if (failure instanceof AccessDeniedException) {
            return message + ": permission denied";
        }
        if (failure instanceof NoSuchFileException) {
            return message + ": no such file or folder";
        }
        return failure instanceof FileAlreadyExistsException ? message + " exists already" : message;
    }
}
