package io.muster.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class UsageAdviceTest {
    private final CommandLine muster = Muster.commandLine(Muster.COMMANDS.keySet());

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            run --nodes=2 x      | did you mean '--tasks'?
            run -N 2 x           | did you mean '--tasks'?
            run --time 5 x       | did you mean '--time-limit'?
            run --dependency=a x | did you mean '--after'?
            run --gres=gpu:1 x   | did you mean '--gpus'
            run --retires=1 x    | did you mean '--retries'?
            run --qos=high x     | see 'muster run --help'
            jobs --stat FAILED   | did you mean '--state'?
            scancel a            | did you mean 'cancel'?
            exec a ls -l         | put -- before the command
            stauts a             | did you mean 'status'?
            start                | see 'muster --help'
            """)
    void suggestsTheRightCommandOrFlagOrPointsToTheHelp(String arguments, String advice) {
        CommandLine.ParameterException error = catchThrowableOfType(
                CommandLine.ParameterException.class, () -> muster.parseArgs(arguments.split(" ", -1)));

        assertThat(UsageAdvice.adviceFor(error)).startsWith(advice);
    }
}
