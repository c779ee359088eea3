package io.muster.api.job;

import static io.muster.api.InvalidInputException.check;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.HiddenVariables;
import io.muster.api.InvalidInputException;
import io.muster.api.Names;
import io.muster.api.Text;
import io.muster.api.document.Fields;
import io.muster.api.document.Scalars;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Reads and validates a job's {@code array}. */
final class ArrayRules {
    private static final Pattern VARIABLE = Pattern.compile("(?!MUSTER_)[A-Za-z_]\\w{0,127}");

    private ArrayRules() {}

    /** The field is indexes as text, a list of indexes, a list of parameter sets, or a mapping with such sets and a limit. */
    static Optional<JobArray> read(Fields document, String name) {
        if (document.isMapping(name)) {
            Fields array = document.section(name).allowOnly(List.of("parameters", "limit"));
            return Optional.of(JobArray.ofParameters(parameterSets(array, "parameters"))
                    .withLimit(array.get("limit", Scalars::integer).orElse(null)));
        }
        if (!document.isList(name)) {
            return document.get(name, JobArray::parse);
        }
        if (!document.isListOfValues(name)) {
            return Optional.of(JobArray.ofParameters(parameterSets(document, name)));
        }
        String indexes = String.join(",", document.texts(name));
        try {
            return Optional.of(JobArray.parse(indexes));
        } catch (InvalidInputException e) {
            throw document.error(name, "is read as a list of indexes, but " + e.getMessage());
        }
    }

    static void checkAll(JobSpec job) {
        JobArray array = job.array();
        if (array == null) {
            return;
        }
        check(array.size() >= 1, "array", "has no elements; give indexes like 0-199, or a list of parameter sets");
        check(
                array.size() <= JobArray.MAX_SIZE,
                "array",
                "has " + array.size() + " elements, past the limit of 4,000,000");
        check(array.limit() == null || array.limit() >= 1, "array", "must have a limit of at least 1, or none");
        check(
                array.parameters().isEmpty()
                        || array.indexes()
                                .equals(ArrayIndexes.upTo(array.parameters().size())),
                "array",
                "must number its parameter sets from 0");
        String id = job.id();
        check(
                id == null || Names.isValid(new ArrayElement(id, array.indexes().indexAt(array.size() - 1)).id()),
                "id",
                "is too long for an array: with '_' and an element's index it would pass the limit of 128 characters");
        array.parameters().forEach(set -> set.forEach((name, value) -> checkParameter(job, name, value)));
    }

    private static List<Map<String, String>> parameterSets(Fields document, String name) {
        return document.sections(name).stream().map(Fields::toTextMap).toList();
    }

    private static void checkParameter(JobSpec job, String name, String value) {
        String parameter = "has the parameter " + Text.quote(Text.withoutValue(name));
        check(
                VARIABLE.matcher(name).matches(),
                "array",
                parameter + "; a parameter needs the name of a variable, such as LR, that does not start with MUSTER_");
        check(!job.secrets().contains(name), "array", parameter + ", which secrets sets");
        check(!job.unset().contains(name), "array", parameter + ", which unset removes");
        check(!value.contains("\0"), "array", parameter + " with a NUL character");
        check(
                (name + "=" + value).getBytes(UTF_8).length
                        <= JobCommand.MAX_ARGUMENT_BYTES - (job.mpi() ? HiddenVariables.ADDED_BYTES : 0),
                "array",
                parameter + " with a value past Linux's limit on a variable");
    }
}
