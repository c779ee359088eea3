package io.muster.cli.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.document.Fields;
import io.muster.api.job.JobSpec;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** Fails when {@link JobSpec} gains a field that {@code muster run} cannot set. */
class JobFlagsTest {
    /** The fields that only a job file can set. List a new field here if a flag cannot express it. */
    private static final List<String> FILE_ONLY_FIELDS = List.of();

    /** {@code muster run} takes this field as its positional arguments. */
    private static final String POSITIONAL_FIELD = "command";

    private static final List<String> COMMAND = List.of("true");

    static Stream<RecordComponent> fieldsThatNeedAFlag() {
        return Stream.of(JobSpec.class.getRecordComponents())
                .filter(field ->
                        !field.getName().equals(POSITIONAL_FIELD) && !FILE_ONLY_FIELDS.contains(field.getName()));
    }

    @ParameterizedTest
    @MethodSource("fieldsThatNeedAFlag")
    void everyJobFieldIsSetByAFlagOrListedAsFileOnly(RecordComponent field) throws ReflectiveOperationException {
        JobFlags flags = new JobFlags();
        // Without an id, each job would get a random one, and would differ whatever --id does.
        flags.id = "fixed";
        // Some flags are refused without these.
        flags.tasks = 8;
        flags.array.indexes = field.getName().equals("speculate") ? "0-9" : null;
        flags.replication.adaptive = field.getName().equals("maxReplicas");
        flags.afterAny = new ArrayList<>(field.getName().equals("inputs") ? List.of("other") : List.of());
        flags.timeLimit = Duration.ofHours(1);
        flags.warnBefore = Duration.ofMinutes(1);
        Object defaultValue = field.getAccessor().invoke(flags.toSpec(COMMAND));
        CommandLine commandLine = new CommandLine(flags);
        String flag = Fields.flagOf(field.getName().equals("resources") ? "resources.cpu" : field.getName());

        OptionSpec option = commandLine.getCommandSpec().findOption(flag);
        assertThat(option)
                .as("add %s to JobFlags, or %s to FILE_ONLY_FIELDS", flag, field.getName())
                .isNotNull();
        commandLine.parseArgs(option.typeInfo().isBoolean() ? flag : flag + "=" + sampleValueFor(option));

        assertThat(field.getAccessor().invoke(flags.toSpec(COMMAND)))
                .as("JobFlags.toSpec must pass %s on", flag)
                .isNotEqualTo(defaultValue);
    }

    private static String sampleValueFor(OptionSpec option) {
        if (option.paramLabel().equals("SHARE")) {
            return "10%";
        }
        return switch (option.paramLabel()) {
            case "N" -> "3";
            case "TIME", "WHEN" -> "7m";
            case "KEY=VALUE", "NAME[=VALUE]" -> "key=value";
            case "INDEXES" -> "0-9%2";
            case "SIGNAL" -> "usr2";
            case "command|all" -> "all";
            case "rank0" -> "rank0";
            default -> "other";
        };
    }
}
