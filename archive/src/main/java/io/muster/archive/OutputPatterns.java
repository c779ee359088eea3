package io.muster.archive;

import java.nio.file.FileSystems;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Selects what a job's {@code outputs} name. A pattern is matched one name at a time, so that a folder in which nothing
 * can match is never listed. A folder that matches is taken with all that is in it.
 */
public final class OutputPatterns implements Selection {
    private static final String ANY_DEPTH = "**";

    /** One name of a pattern. It also matches itself, since a file's name may hold a glob's characters. */
    private record Step(String text, PathMatcher glob) {
        boolean matches(String name) {
            try {
                return text.equals(name) || glob.matches(Path.of(name));
            } catch (InvalidPathException notText) {
                return false;
            }
        }
    }

    private record Pattern(String text, List<Step> steps) {}

    private final List<Pattern> patterns;
    private final Set<String> matched = new HashSet<>();

    public OutputPatterns(List<String> patterns) {
        this.patterns = patterns.stream().map(OutputPatterns::parse).toList();
    }

    @Override
    public Choice choose(String path, boolean isFolder) {
        String[] names = path.split("/", -1);
        Choice best = Choice.SKIP;
        for (Pattern pattern : patterns) {
            Choice choice = match(pattern.steps(), names);
            if (choice == Choice.TAKE) {
                matched.add(pattern.text());
            }
            best = choice.compareTo(best) > 0 ? choice : best;
        }
        return best;
    }

    /** Returns the patterns that no path has matched so far. */
    public List<String> unmatched() {
        return patterns.stream()
                .map(Pattern::text)
                .filter(text -> !matched.contains(text))
                .toList();
    }

    private static Pattern parse(String pattern) {
        return new Pattern(
                pattern,
                Stream.of(pattern.split("/"))
                        .filter(name -> !name.isEmpty() && !name.equals("."))
                        .map(name -> new Step(name, FileSystems.getDefault().getPathMatcher("glob:" + name)))
                        .toList());
    }

    /** Follows all ways to match at once: {@code reached[i]} says that the first i steps can match the names so far. */
    private static Choice match(List<Step> steps, String[] names) {
        boolean[] reached = new boolean[steps.size() + 1];
        reach(steps, reached, 0);
        for (String name : names) {
            if (reached[steps.size()]) {
                return Choice.TAKE;
            }
            boolean[] next = new boolean[reached.length];
            boolean any = false;
            for (int i = 0; i < steps.size(); i++) {
                if (reached[i] && steps.get(i).matches(name)) {
                    reach(steps, next, steps.get(i).text().equals(ANY_DEPTH) ? i : i + 1);
                    any = true;
                }
            }
            if (!any) {
                return Choice.SKIP;
            }
            reached = next;
        }
        return reached[steps.size()] ? Choice.TAKE : Choice.SEARCH;
    }

    /** {@link #ANY_DEPTH} may match no name at all, so the step after it is reached too. */
    private static void reach(List<Step> steps, boolean[] reached, int step) {
        reached[step] = true;
        if (step < steps.size() && steps.get(step).text().equals(ANY_DEPTH)) {
            reach(steps, reached, step + 1);
        }
    }
}
