package io.muster.cli.show;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.Text;
import java.io.BufferedOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;

/** Spells out the bytes of a task's output that a terminal would obey. Files and pipes get them as they are. */
public final class TerminalGuard extends FilterOutputStream {
    /** In UTF-8, the controls from U+0080 to U+009F start with this. */
    private static final int LEAD = 0xC2;

    private boolean afterLead;

    private TerminalGuard(OutputStream out) {
        super(out);
    }

    public static PrintStream out() {
        return guarded(System.out, "muster.out.terminal");
    }

    public static PrintStream err() {
        return guarded(System.err, "muster.terminal");
    }

    private static PrintStream guarded(PrintStream stream, String property) {
        return Boolean.getBoolean(property)
                ? new PrintStream(new TerminalGuard(new BufferedOutputStream(stream)), true, UTF_8)
                : stream;
    }

    @Override
    public void write(int signed) throws IOException {
        int next = signed & 0xFF;
        boolean control = (next < ' ' && "\t\n\r".indexOf(next) < 0) || next == 0x7F;
        boolean longControl = afterLead && next >= 0x80 && next < 0xA0;
        if (afterLead && !longControl) {
            out.write(LEAD);
        }
        afterLead = next == LEAD;
        if (control || longControl) {
            out.write(Text.printable(Character.toString(next)).getBytes(UTF_8));
        } else if (!afterLead) {
            out.write(next);
        }
    }
}
