package io.muster.agent.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The process table of Linux.
 *
 * @param since if it is given, processes from before then may be left out
 */
record ProcFileSystem(@Nullable PidCounter since) implements ProcessTable {
    @Override
    public List<Row> rows() {
        List<Row> rows = new ArrayList<>();
        byte[] buffer = new byte[256];
        String[] names = requireNonNull(new File("/proc").list());
        long lastOld = since != null && since.hasOnlyRisen() ? since.lastPid() : 0;
        for (String name : names) {
            if (Character.isDigit(name.charAt(0)) && Long.parseLong(name) > lastOld) {
                // After "pid (name) " come the state, the parent, the group and the session.
                String stat = firstBytes("/proc/" + name + "/stat", buffer);
                String[] fields = stat.substring(stat.lastIndexOf(')') + 1).split(" ", 6);
                if (fields.length == 6 && !fields[1].equals("Z") && !fields[4].equals("0")) {
                    rows.add(new Row(Long.parseLong(name), Long.parseLong(fields[2]), Long.parseLong(fields[4])));
                }
            }
        }
        return rows;
    }

    @Override
    public boolean hasVariable(long pid, String assignment) {
        try (InputStream environment = new FileInputStream("/proc/" + pid + "/environ")) {
            return ("\0" + new String(environment.readAllBytes(), UTF_8)).contains("\0" + assignment + "\0");
        } catch (IOException goneOrNotOurs) {
            return false;
        }
    }

    private static String firstBytes(String file, byte[] buffer) {
        try (InputStream in = new FileInputStream(file)) {
            return new String(buffer, 0, Math.max(0, in.read(buffer)), StandardCharsets.ISO_8859_1);
        } catch (IOException gone) {
            return "";
        }
    }
}
