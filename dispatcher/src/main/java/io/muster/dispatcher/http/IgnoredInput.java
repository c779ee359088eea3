package io.muster.dispatcher.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.InvalidInputException;
import io.muster.api.Refusal;
import io.muster.api.Text;
import io.muster.api.document.Spelling;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ResourceInfo;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jboss.resteasy.reactive.RestQuery;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;

/**
 * Finds the query parameters and bodies that a route would ignore. A request that changes something is refused for such a
 * parameter, since its caller may have meant a dry run. Anything else is answered, with a warning.
 */
final class IgnoredInput {
    private static final int BODY_PREFIX_BYTES = 1024;

    /** HTTP clients send one of these bodies when they are given none. */
    private static final Pattern EMPTY_BODY = Pattern.compile("\\s*(\\{\\s*}|null|\"\")?\\s*");

    @ServerRequestFilter
    void check(ContainerRequestContext request, ResourceInfo resource, RoutingContext context) throws IOException {
        if (!context.normalizedPath().startsWith(MusterApi.ROOT)) {
            return;
        }
        Method route = resource.getResourceMethod();
        // A machine with a later release may send more parameters, and must still be able to join.
        boolean strict = !route.isAnnotationPresent(GET.class) && resource.getResourceClass() != JoinResource.class;
        if (strict && !List.of(route.getParameterTypes()).contains(InputStream.class) && hasBody(request)) {
            // Release 0.1.0 took any body here, and programs that send one must keep working.
            Warnings.add(context, "ignored: the body, since this request takes none");
        }
        for (String problem : problems(request.getUriInfo().getQueryParameters(), route)) {
            if (strict) {
                throw new InvalidInputException(Refusal.UNKNOWN_FIELD, "nothing was changed: " + problem);
            }
            Warnings.add(context, "ignored: " + problem);
        }
    }

    private static boolean hasBody(ContainerRequestContext request) throws IOException {
        return !EMPTY_BODY
                .matcher(new String(request.getEntityStream().readNBytes(BODY_PREFIX_BYTES), UTF_8))
                .matches();
    }

    private static List<String> problems(Map<String, List<String>> query, Method route) {
        List<Parameter> declared = Stream.of(route.getParameters())
                .filter(parameter -> parameter.isAnnotationPresent(RestQuery.class))
                .toList();
        List<String> known = declared.stream().map(Parameter::getName).toList();
        List<String> problems = new ArrayList<>();
        query.forEach((name, values) -> {
            if (known.contains(name)) {
                if (values.size() > 1 && declared.get(known.indexOf(name)).getType() != List.class) {
                    problems.add("each value of " + name + " but the first, " + Text.quote(values.get(0)));
                }
            } else if (!name.isEmpty()) {
                problems.add(
                        "unknown parameter " + Text.quote(name) + "; " + Spelling.advice(name, known, "parameters"));
            }
        });
        return problems;
    }
}
