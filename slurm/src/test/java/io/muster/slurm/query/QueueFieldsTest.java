package io.muster.slurm.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.job.Deadline;
import io.muster.api.job.JobArray;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.slurm.job.SlurmJob;
import io.muster.slurm.job.TimeFormat;
import java.time.Duration;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The expected texts are those of Slurm 22.05.8. */
class QueueFieldsTest {
    private static final ZonedDateTime NOW = ZonedDateTime.parse("2027-01-02T14:41:59Z");
    private static final Notation NOTATION = new Notation(new TimeFormat(TimeFormat.STANDARD, NOW), 64, Notation.EXACT);

    private final List<String> unknown = new ArrayList<>();

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            %.18i %.9P %.8j %.8u %.2t %.10M %.6D; '                16      main     qrun     root  R       0:03      2'
            %a|%b|%c|%d|%e|%f|%i|%j|%k|%l|%m|%n; root|gres:gpu:1|1|0|2027-01-02T16:11:56|(null)|16|qrun|hi|1:30:00|200M|
            %A|%B|%C|%D|%E|%F|%H|%K|%L|%M|%r|%s|%z; 16|n2|2|2|(null)|16|*|N/A|1:29:57|0:03|None||*:*:*
            %S|%T|%V|%Z; 2027-01-02T14:41:56|RUNNING|2027-01-02T14:41:55|/tmp/q
            %.3l|%.2M|%.5V|%.2m|%6j|; 1:30:00|0:03|2027-|20|qrun  |
            a%%b %3i%-5j|%.j|%1 %b x%; agres:gpu:1 16 %-5j|qrun|%1 gres:gpu:1 x
            """)
    void lettersAreFilledIn(String format, String expected) {
        assertThat(letters(format).row(Jobs.gang().row())).isEqualTo(expected);
    }

    @Test
    void namesHaveTheirOwnWidthsAndAnUnknownOneIsReported() {
        LineFormat<SlurmJob> layout = LineFormat.ofNames(
                "foo,jobid:5,name:.6|,state:|,account,tres-alloc:", QueueFields.of(NOTATION), unknown::add);

        assertThat(layout.header()).isEqualTo("JOBID  NAME|STATE|ACCOUNT             TRES_ALLOC");
        assertThat(layout.row(Jobs.gang().row()))
                .isEqualTo("16     qrun|RUNNING|root                cpu=2,mem=400M,node=2,billing=2,gres/gpu=2");
        assertThat(unknown).containsExactly("foo");
    }

    @ParameterizedTest
    @CsvSource({
        "SUCCEEDED, COMPLETED, '', COMPLETED CD n1",
        "FAILED, TASK_FAILED, '', FAILED F (NonZeroExitCode)",
        "FAILED, TASK_FAILED, rank 0 ran out of memory, OUT_OF_MEMORY OOM (OutOfMemory)",
        "FAILED, TIME_LIMIT, '', TIMEOUT TO (TimeLimit)",
        "FAILED, WORKER_LOST, '', NODE_FAIL NF n1",
        "CANCELLED, CANCELLED, '', CANCELLED CA n1",
        "RUNNING, STOPPING, '', COMPLETING CG n1",
        "QUEUED, OTHERS_FIRST, '', PENDING PD (Priority)",
        "QUEUED, A_LATER_REASON, '', PENDING PD (Resources)"
    })
    void statesHaveSlurmsNames(JobState state, String reason, String message, String expected) {
        SlurmJob job = Jobs.batch("1", "a")
                .running("n1")
                .ended(state, reason, null)
                .with("message", message)
                .row();

        assertThat(letters("%T %t %R").row(job)).isEqualTo(expected);
    }

    @Test
    void aJobThatMayBeginLaterHasThatTimeForItsStart() {
        SlurmJob job = Jobs.batch("20", "qbeg")
                .spec(spec ->
                        spec.startAfter(Deadline.after(Duration.ofHours(1))).timeLimit(Duration.ofMinutes(5)))
                .waiting("START_AFTER")
                .row();

        assertThat(letters("%S %e %R %l").row(job))
                .isEqualTo("2027-01-02T15:41:55 2027-01-02T15:46:55 (BeginTime) 5:00");
    }

    @Test
    void aNameCannotForgeARowOrAColumn() {
        SlurmJob job = Jobs.batch("1", "a|R\n2\u001b[0m\u2028").row();

        assertThat(letters("%i|%j|%t").row(job)).isEqualTo("1|a\\u007cR\\n2\\u001b[0m\\u2028|PD");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            1-9%1; 7_[1-9%1]
            5; 7_[5]
            1-9:2; 7_[1,3,5,7,9]
            0-27:3; 7_[0-27:3]
            0-100; 7_[0-100]
            1-99:7,101-299:11; 7_[1,8,15,22,29,36,43,50,57,64,71,78,85,92,99,101,112,123,134,1...]
            """)
    void aRangeIsWrittenAsSlurmWritesIt(String indexes, String expected) {
        JobArray array = JobArray.parse(indexes);
        JobView whole = Jobs.batch("7", "a").spec(job -> job.array(array)).view();

        assertThat(NOTATION.id(SlurmJob.of(whole, whole).withRange(array.indexes())))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "exact, 400, 400M",
        "exact, 2048, 2G",
        "exact, 1536, 1.50G",
        "exact, 2000, 2000M",
        "G, 400, 0.39G",
        "stored, 2048, 2048M"
    })
    void sizesAreConverted(String unit, long mebibytes, String expected) {
        assertThat(new Notation(NOTATION.times(), 0, unit).memory(mebibytes << 20))
                .isEqualTo(expected);
    }

    private LineFormat<SlurmJob> letters(String format) {
        return LineFormat.ofLetters(format, QueueFields.of(NOTATION), unknown::add);
    }
}
