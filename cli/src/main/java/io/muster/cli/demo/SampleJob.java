package io.muster.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.Json;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobFile;
import io.muster.api.job.JobSpec;
import io.muster.protocol.process.JvmCommand;
import java.nio.file.Path;
import java.util.List;

/**
 * A job of the demo.
 *
 * @param fields all but the command, in YAML. The demo prints the same text that it submits
 */
record SampleJob(String fields, JobCommand command) {
    static final List<String> TEAMS = List.of("physics", "biology");

    static final SampleJob GANG = new SampleJob(
            "id: gang-1, queue: physics, tasks: 4", JobCommand.of(JvmCommand.forMainClass(AllReduce.class)));

    /** Adds up the first terms of the Leibniz series, in billionths because the shell has only integers. */
    static final SampleJob SWEEP = new SampleJob(
            "id: sweep, queue: biology, array: [{TERMS: 10}, {TERMS: 100}, {TERMS: 1000}], outputs: pi.txt",
            JobCommand.shell("""
                    sum=0 k=0
                    while [ $k -lt $TERMS ]; do
                      sum=$((sum + (1 - k % 2 * 2) * 4000000000 / (2 * k + 1))) k=$((k + 1))
                    done
                    printf '%d terms give %d.%03d\\n' $TERMS $((sum / 1000000000)) $((sum / 1000000 % 1000)) >pi.txt
                    """));

    static final SampleJob GATHER = new SampleJob(
            "id: gather, queue: biology, after: sweep, inputs: sweep", JobCommand.shell("cat inputs/sweep/*/pi.txt"));

    static final SampleJob TRAIN =
            new SampleJob("id: train, queue: physics, checkpoint: true, retries: 1", JobCommand.shell("""
                    saved=$MUSTER_CHECKPOINT_DIR/epoch epoch=0
                    [ ! -e "$saved" ] || read -r epoch <"$saved"
                    while [ $epoch -lt 4 ]; do
                      epoch=$((epoch + 1))
                      echo $epoch >"$saved"
                      echo "epoch $epoch of 4"
                      [ $epoch -ne 2 ] || exit 1
                    done
                    """));

    /** Its team has used less of the pool, so fair share too puts it ahead of {@link #SHORT}. */
    static final SampleJob WIDE =
            new SampleJob("id: wide, queue: biology, tasks: 6, estimate: 2s", JobCommand.shell("sleep 1"));

    static final SampleJob SHORT =
            new SampleJob("id: short, queue: physics, tasks: 2, estimate: 2s", JobCommand.shell("sleep 1"));

    /** It runs until the file exists, so that it outlasts {@link #SHORT} however slow the machine is. */
    static SampleJob longUntil(Path file) {
        return new SampleJob(
                "id: long, queue: physics, tasks: 4, estimate: 2m",
                JobCommand.of(List.of("/bin/sh", "-c", "until [ -e \"$0\" ]; do sleep 0.2; done", file.toString())));
    }

    String yaml() {
        return "{" + fields + ", command: ...}";
    }

    JobSpec spec() {
        String json = new String(Json.write(command), UTF_8);
        return JobFile.read(("{" + fields + ", command: " + json + "}").getBytes(UTF_8))
                .jobs()
                .get(0);
    }
}
