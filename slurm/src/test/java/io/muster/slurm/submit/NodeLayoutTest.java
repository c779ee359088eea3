package io.muster.slurm.submit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.api.job.Resources;
import io.muster.api.pool.ShapeView;
import io.muster.slurm.step.Allocation;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeLayoutTest {
    private static final long GIB = 1L << 30;
    private static final Resources LARGE = new Resources(16_000, 64 * GIB, 4, "a100");
    private static final Map<String, Partition> POOLS = Map.of(
            "shapes",
            pool(List.of(shape(new Resources(2000, 4 * GIB, 0, null), 9), shape(LARGE, 10)), null),
            "dear",
            pool(List.of(shape(new Resources(2000, 4 * GIB, 0, null), 1), shape(LARGE, 9)), null),
            "laptop",
            pool(List.of(), new Resources(4000, 8 * GIB, 0, null)),
            "unknown",
            pool(List.of(), null));

    private final List<String> warnings = new ArrayList<>();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            shapes  | -J a                                   | 1      | 1  | 0     | 0
            shapes  | -N3                                    | 1(x3)  | 1  | 0     | 0
            shapes  | -N2 -n5 -c2                            | 3,2    | 6  | 0     | 0
            shapes  | -n40                                   | 14,13(x2) | 14 | 0  | 0
            shapes  | -n8 --mem-per-cpu=16G                  | 4(x2)  | 4  | 65536 | 0
            shapes  | -n6 --ntasks-per-node=2 --mem=1500     | 2(x3)  | 2  | 1500  | 0
            shapes  | -N1-4 -n20                             | 10(x2) | 10 | 0     | 0
            shapes  | -N2 -n8 -O                             | 4(x2)  | 1  | 0     | 0
            shapes  | -N2 --gres=gpu                         | 1(x2)  | 1  | 0     | 1
            shapes  | --gres=gpu:a100:2 --mem-per-gpu=1g     | 1      | 1  | 2048  | 2
            shapes  | --gpus=8 --cpus-per-gpu=3              | 1(x2)  | 12 | 0     | 4
            shapes  | --gpus=8 --gpus-per-task=1             | 4(x2)  | 4  | 0     | 4
            shapes  | --gpus-per-node=2 --ntasks-per-gpu=2   | 4      | 4  | 0     | 2
            dear    | -n4                                    | 2(x2)  | 2  | 0     | 0
            dear    | -n16                                   | 16     | 16 | 0     | 0
            dear    | -n22                                   | 11(x2) | 11 | 0     | 0
            laptop  | -n4                                    | 4      | 4  | 0     | 0
            laptop  | -n6                                    | 1(x6)  | 0  | 0     | 0
            laptop  | -N6 -c1                                | 1(x6)  | 0  | 0     | 0
            unknown | -n3                                    | 1(x3)  | 0  | 0     | 0
            unknown | -N2-4                                  | 1(x2)  | 0  | 0     | 0
            unknown | -n4 --ntasks-per-node=2                | 2(x2)  | 2  | 0     | 0
            """)
    void aRequestGetsTheFewestWorkersThatHoldIt(String pool, String flags, String tasks, int cpus, long mib, int gpus) {
        NodeLayout layout = layoutOf(pool, flags);

        assertThat(Allocation.compact(layout.allocation().tasks())).isEqualTo(tasks);
        assertThat(layout.perWorker())
                .extracting(Resources::milliCpus, Resources::memoryBytes, Resources::gpus)
                .containsExactly(cpus * 1000L, mib << 20, gpus);
        assertThat(warnings).isEmpty();
    }

    @Test
    void aGpuTypeIsKeptAndSpareNodesAreNot() {
        NodeLayout layout = layoutOf("shapes", "-N4 -n2 --gres=gpu:a100");

        assertThat(layout.perWorker().gpuType()).isEqualTo("a100");
        assertThat(layout.allocation().nodes()).isEqualTo(2);
        assertThat(warnings).containsExactly("can't run 2 processes on 4 nodes, setting nnodes to 2");
    }

    @Test
    void localNodesShareTheirMachineButNoneIsLargerThanIt() {
        assertThat(layoutOf("laptop", "-N2 -c5").perWorker().milliCpus()).isEqualTo(5000);
        assertThat(layoutOf("laptop", "-N2 -c4").perWorker().milliCpus()).isZero();
        assertThat(warnings).containsExactly("the job's 8 CPUs share the 4 of the pool's machine");
    }

    @Test
    void anExclusiveJobHasAllOfItsWorkersCpus() {
        assertThat(layoutOf("shapes", "-N2 --mem=8G")
                        .withWholeWorkers(POOLS.get("shapes"))
                        .allocation()
                        .cpus())
                .containsExactly(16, 16);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -N1 -n4 --ntasks-per-node=2 | 4 tasks do not fit on 1 nodes
            -N0                         | Invalid numeric value
            -n99999999999               | Invalid numeric value
            -N3-2                       | Maximum node count 2
            --mem=1.5G                  | Invalid --mem specification
            --gres=gpu:1,lscratch:10    | Muster has only gpu
            """)
    void whatCannotBeIsRefused(String flags, String message) {
        assertThatThrownBy(() -> layoutOf("shapes", flags)).hasMessageContaining(message);
    }

    private NodeLayout layoutOf(String pool, String flags) {
        ResourceRequest request = ResourceRequest.of(Sbatch.OPTIONS.parse(List.of(flags.split(" "))));
        return NodeLayout.choose(request, POOLS.get(pool), false, warnings::add);
    }

    private static ShapeView shape(Resources size, int price) {
        return new ShapeView("any", size, BigDecimal.valueOf(price), 10, 0);
    }

    private static Partition pool(List<ShapeView> sizes, Resources machine) {
        return new Partition("default", sizes, machine, List.of(), false);
    }
}
