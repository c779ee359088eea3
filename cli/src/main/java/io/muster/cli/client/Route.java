package io.muster.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.muster.api.Names;
import java.net.URLEncoder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A path under {@code /api/v1} with its query, safely encoded. */
public record Route(String path) {
    public static Route of(String... segments) {
        return new Route("/api/v1/" + Stream.of(segments).map(Route::encode).collect(joining("/")));
    }

    public static Route ofJob(String id) {
        Names.check("the job id", id);
        return of("jobs", id);
    }

    public Route then(String segment) {
        return new Route(path + "/" + segment);
    }

    /** A null value leaves the parameter out. */
    public Route with(String name, @Nullable Object value) {
        return value == null
                ? this
                : new Route(path + (path.contains("?") ? "&" : "?") + name + "=" + encode(value.toString()));
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8);
    }
}
