package io.muster.api.document;

import io.muster.api.Text;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** Finds the word that a misspelt one stands for. */
final class Spelling {
    private Spelling() {}

    static String nearest(String word, List<String> known) {
        String typed = simplify(Text.shorten(word, 40));
        return Collections.min(known, Comparator.comparingInt(candidate -> distance(typed, simplify(candidate))));
    }

    private static String simplify(String word) {
        return word.toLowerCase(Locale.ROOT).replace("_", "").replace("-", "");
    }

    /** Letters to add or drop; unlike a count of replacements, this finds "command" for "cmd". */
    private static int distance(String typed, String candidate) {
        int[][] shared = new int[typed.length() + 1][candidate.length() + 1];
        for (int i = 0; i < typed.length(); i++) {
            for (int j = 0; j < candidate.length(); j++) {
                shared[i + 1][j + 1] = typed.charAt(i) == candidate.charAt(j)
                        ? shared[i][j] + 1
                        : Math.max(shared[i][j + 1], shared[i + 1][j]);
            }
        }
        return typed.length() + candidate.length() - 3 * shared[typed.length()][candidate.length()];
    }
}
