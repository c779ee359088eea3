package io.muster.system;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.simpleName;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.name;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.Architectures.LayeredArchitecture;
import com.tngtech.archunit.library.Architectures.LayeredArchitecture.LayerDependencySpecification;
import io.muster.harness.Launcher;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ArchitectureIT {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .importPaths(Stream.of(
                            "api",
                            "settings",
                            "agent-protocol",
                            "archive",
                            "policies",
                            "simulator",
                            "vm-manager",
                            "agent",
                            "dispatcher",
                            "client",
                            "slurm",
                            "cli")
                    .map(module -> Launcher.checkout().resolve(module).resolve("target/classes"))
                    .toList());

    @Test
    void modulesUseOnlyWhatLiesBelowThem() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("api")
                .definedBy("io.muster.api..")
                .layer("settings")
                .definedBy("io.muster.settings..")
                .layer("agent-protocol")
                .definedBy("io.muster.protocol..")
                .layer("archive")
                .definedBy("io.muster.archive..")
                .layer("policies")
                .definedBy("io.muster.policies..")
                .layer("simulator")
                .definedBy("io.muster.simulator..")
                .layer("vm-manager")
                .definedBy("io.muster.vm..")
                .layer("agent")
                .definedBy("io.muster.agent..")
                .layer("dispatcher")
                .definedBy("io.muster.dispatcher..")
                .layer("client")
                .definedBy("io.muster.client..")
                .layer("slurm")
                .definedBy("io.muster.slurm..")
                .layer("cli")
                .definedBy("io.muster.cli..")
                .whereLayer("api")
                .mayNotAccessAnyLayer()
                .whereLayer("settings")
                .mayOnlyAccessLayers("api")
                .whereLayer("agent-protocol")
                .mayOnlyAccessLayers("api")
                .whereLayer("archive")
                .mayOnlyAccessLayers("api")
                .whereLayer("policies")
                .mayOnlyAccessLayers("api", "settings", "agent-protocol")
                .whereLayer("simulator")
                .mayOnlyAccessLayers("api", "settings", "agent-protocol", "policies")
                .whereLayer("vm-manager")
                .mayOnlyAccessLayers("api", "settings", "agent-protocol")
                .whereLayer("agent")
                .mayOnlyAccessLayers("api", "agent-protocol", "archive")
                .whereLayer("dispatcher")
                .mayOnlyAccessLayers("api", "settings", "agent-protocol", "policies", "simulator", "vm-manager")
                .whereLayer("client")
                .mayOnlyAccessLayers("api", "settings", "agent-protocol")
                .whereLayer("slurm")
                .mayOnlyAccessLayers("api", "agent-protocol", "agent", "client")
                .whereLayer("cli")
                .mayOnlyAccessLayers("api", "settings", "agent-protocol", "archive", "simulator", "client", "slurm")
                .check(CLASSES);
    }

    @Test
    void theSchedulerHasNoIoThreadsClockOrFramework() {
        noClasses()
                .that()
                .resideInAPackage("io.muster.policies..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "java.io..",
                        "java.nio..",
                        "java.net..",
                        "java.util.concurrent..",
                        "java.util.random..",
                        "com.fasterxml..",
                        "jakarta..")
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(Thread.class, Clock.class, System.class, Random.class)
                .orShould()
                .callMethod(Instant.class, "now")
                .check(CLASSES);
    }

    /** Each module's packages in layers, lowest first. "." is the module's root package. */
    static Stream<Arguments> packageLayers() {
        return Stream.of(
                arguments(
                        "api", List.of(".", "backup document event exec files settings", "job", "feature pool report")),
                arguments("settings", List.of(".")),
                arguments("archive", List.of(".")),
                arguments("protocol", List.of(".", "process")),
                arguments(
                        "policies",
                        List.of(
                                "facts",
                                "ledger history status",
                                "model",
                                "workers queue",
                                "attempts",
                                "reservations",
                                "pool",
                                "gates earlybinding backfill routing migration",
                                ".")),
                arguments(
                        "simulator",
                        List.of("search workload", "engine trace", "comparison recording", "study tuning", ".")),
                arguments("vm", List.of(".", "local kubernetes external command")),
                arguments("agent", List.of("install output pod posix process", "files mpi terminal usage", ".")),
                arguments(
                        "dispatcher",
                        List.of(
                                "failure",
                                "state kafka",
                                "access admission blob election stored view",
                                "commit journal",
                                "history loop",
                                "report",
                                "budget files forecast intake log musterjob output provisioning tuning webhook",
                                "exec reload",
                                "agents backup dashboard metrics",
                                "http",
                                ".")),
                arguments("client", List.of(".")),
                arguments("slurm", List.of("command", "job", "query step", "control stepd submit", "srun", ".")),
                arguments(
                        "cli",
                        List.of(
                                "console flags taskoutput",
                                "results",
                                "files page",
                                "backup demo exec jobs join launch pools settings simulate",
                                ".")));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("packageLayers")
    void everyPackageHasALayerAndUsesOnlyLowerLayers(String module, List<String> layers) {
        String root = "io.muster." + module;
        LayeredArchitecture rule = layeredArchitecture().consideringOnlyDependenciesInLayers();
        List<String> lower = new ArrayList<>();
        for (String layer : layers) {
            List<String> packages = Stream.of(layer.split(" "))
                    .map(name -> name.equals(".") ? root : root + "." + name)
                    .toList();
            for (String name : packages) {
                LayerDependencySpecification uses =
                        rule.layer(name).definedBy(name).whereLayer(name);
                rule = lower.isEmpty()
                        ? uses.mayNotAccessAnyLayer()
                        : uses.mayOnlyAccessLayers(lower.toArray(String[]::new));
            }
            lower.addAll(packages);
        }
        rule.ensureAllClassesAreContainedInArchitecture().check(CLASSES.that(resideInAPackage(root + "..")));
    }

    @Test
    void policiesChangeThePoolOnlyThroughActions() {
        noClasses()
                .that()
                .resideInAnyPackage("io.muster.policies.earlybinding", "io.muster.policies.backfill")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(".*\\.(Pool|AttemptLifecycle|WorkerLifecycle|Registry|ChangeLog|SchedulerClock)")
                .orShould()
                .callMethodWhere(target(name("request")).and(target(owner(simpleName("PendingWorkers")))))
                .check(CLASSES);
    }
}
