package io.muster.slurm.control;

import io.muster.api.job.JobArray;
import io.muster.api.pool.ReservationView;
import io.muster.client.ApiClient;
import io.muster.client.Endpoint;
import io.muster.slurm.command.Arguments;
import io.muster.slurm.command.Invocation;
import io.muster.slurm.job.HostList;
import io.muster.slurm.job.HostRanges;
import io.muster.slurm.job.JobId;
import io.muster.slurm.job.SlurmJob;
import io.muster.slurm.job.TimeFormat;
import io.muster.slurm.query.ClusterNode;
import io.muster.slurm.query.ClusterPartition;
import io.muster.slurm.query.JobFinder;
import io.muster.slurm.query.ListingOutput;
import io.muster.slurm.query.Notation;
import io.muster.slurm.query.Reservations;
import io.muster.slurm.query.ServiceClient;
import io.muster.slurm.query.UserFilter;
import java.io.InputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** {@code scontrol show}. Each method returns the exit code. */
record ShowCommand(Invocation invocation, Arguments arguments, ListingOutput out) {
    private static final List<String> ENTITIES = List.of(
            "jobs",
            "jobid",
            "hostnames",
            "hostlist",
            "hostlistsorted",
            "partitions",
            "partitionname",
            "nodes",
            "nodename",
            "config",
            "reservations",
            "reservationname");

    int show(List<String> words) {
        List<String> parts = new ArrayList<>(List.of(words.get(0).split("=", 2)));
        parts.addAll(words.subList(1, words.size()));
        if (parts.size() > 2) {
            return Scontrol.fail("too many arguments for keyword:show");
        }
        Optional<String> name = parts.stream().skip(1).findFirst();
        return switch (Scontrol.complete(parts.get(0), ENTITIES)) {
            case "jobs", "jobid" -> jobs(name);
            case "hostnames" -> hostNames(name);
            case "hostlist" -> hostList(name, false);
            case "hostlistsorted" -> hostList(name, true);
            case "partitions", "partitionname" -> partitions(name);
            case "nodes", "nodename" -> nodes(name);
            case "config" -> config(name);
            case "reservations", "reservationname" -> reservations(name);
            default ->
                Scontrol.fail("invalid entity:" + parts.get(0)
                        + " for keyword:show; Muster shows job, hostnames, hostlist, partition, node,"
                        + " reservation and config");
        };
    }

    /** Waits for no service, as Slurm does not. */
    int ping() {
        boolean isUp = true;
        try {
            invocation.client().callBriefly(Endpoint.of("me"), null, InputStream::readAllBytes);
        } catch (ApiClient.ServiceUnavailable unavailable) {
            invocation.error(String.valueOf(unavailable.getMessage()));
            isUp = false;
        }
        out.line("Slurmctld(primary) at " + Notation.CLUSTER + " is " + (isUp ? "UP" : "DOWN"));
        return isUp ? 0 : 1;
    }

    private int jobs(Optional<String> text) {
        Notation notation = Notation.of(invocation, arguments);
        Instant now = notation.times().instant();
        JobFinder finder = new JobFinder(new ServiceClient(invocation.client()));
        JobId id = text.flatMap(JobId::parse).orElse(null);
        if (text.isPresent()
                && (id == null
                        || finder.resolve(id)
                                .filter(job -> JobFinder.isRecent(job, now))
                                .isEmpty())) {
            return Scontrol.fail((id != null && id.isNumbered() ? "slurm_load_jobs" : "scontrol_print_job")
                    + " error: Invalid job id specified");
        }
        Stream<SlurmJob> found = id == null
                ? finder.current(UserFilter.of(invocation, List.of()), JobFinder.ANY_STATE, now)
                : finder.find(id, JobFinder.ANY_STATE, now.minus(JobFinder.MIN_JOB_AGE)).orElse(List.of()).stream();
        List<SlurmJob> jobs = found.filter(job -> JobFinder.isRecent(job, now))
                .sorted(Comparator.comparing(SlurmJob::arrayId, HostRanges.NATURAL_ORDER))
                .toList();
        if (jobs.isEmpty()) {
            out.line(text.map(missing -> "Job " + missing + " not found").orElse("No jobs in the system"));
            return text.isPresent() ? 1 : 0;
        }
        jobs.forEach(job -> printRecord(new JobLines(job, notation, arguments.has("details")).lines()));
        return 0;
    }

    private int hostNames(Optional<String> list) {
        Optional<String> hosts = list.or(() -> invocation.variable("SLURM_JOB_NODELIST"))
                .or(() -> invocation.variable("SLURM_NODELIST"));
        if (hosts.isEmpty()) {
            // Slurm exits with 0 here too.
            invocation.error("host list is empty");
        }
        return print(HostList.expand(hosts.orElse("")).stream());
    }

    private int hostList(Optional<String> list, boolean isSorted) {
        if (list.isEmpty()) {
            return Scontrol.fail("invalid encode argument");
        }
        Stream<String> hosts = HostList.expand(CancelFilter.hostsIn(list.get(), invocation)).stream();
        return print(
                Stream.of(HostRanges.compress((isSorted ? hosts.sorted(HostRanges.NATURAL_ORDER) : hosts).toList())));
    }

    private int partitions(Optional<String> name) {
        List<ClusterPartition> partitions = ClusterPartition.read(new ServiceClient(invocation.client())).stream()
                .filter(partition -> name.map(partition.name()::equals).orElse(true))
                .toList();
        if (name.isPresent() && partitions.isEmpty()) {
            print(Stream.of("Partition " + name.get() + " not found"));
            return 1;
        }
        partitions.forEach(partition -> printRecord(ClusterRecords.of(partition)));
        return 0;
    }

    private int reservations(Optional<String> name) {
        List<ReservationView> found = Reservations.read(new ServiceClient(invocation.client())).stream()
                .filter(reservation -> name.map(reservation.id()::equals).orElse(true))
                .toList();
        if (found.isEmpty()) {
            print(Stream.of(
                    name.map(missing -> "Reservation " + missing + " not found").orElse(Reservations.NONE)));
            return name.isPresent() ? 1 : 0;
        }
        found.forEach(reservation -> printRecord(Reservations.recordOf(reservation, TimeFormat.of(invocation))));
        return 0;
    }

    private int nodes(Optional<String> list) {
        Map<ClusterNode, List<String>> partitionsByNode = new LinkedHashMap<>();
        for (ClusterPartition partition : ClusterPartition.read(new ServiceClient(invocation.client()))) {
            partition
                    .nodes()
                    .forEach(node -> partitionsByNode
                            .computeIfAbsent(node, absent -> new ArrayList<>())
                            .add(partition.name()));
        }
        list.map(HostList::expand)
                .map(Set::copyOf)
                .ifPresent(names -> partitionsByNode.keySet().removeIf(node -> !node.isNamed(names)));
        if (list.isPresent() && partitionsByNode.isEmpty()) {
            print(Stream.of("Node " + list.get() + " not found"));
            return 1;
        }
        partitionsByNode.forEach((node, partitions) -> printRecord(ClusterRecords.of(node, partitions)));
        return 0;
    }

    /** Only the settings that tools ask about, and that hold on every Muster. */
    private int config(Optional<String> key) {
        Map<String, Object> settings = new TreeMap<>(Map.of(
                "ClusterName",
                Notation.CLUSTER,
                "DependencyParameters",
                "kill_invalid_depend",
                "JobRequeue",
                1,
                "MaxArraySize",
                JobArray.MAX_SIZE,
                "MinJobAge",
                JobFinder.MIN_JOB_AGE.toSeconds() + " sec",
                "SLURM_VERSION",
                Invocation.VERSION.split(" ", 2)[1]));
        key.ifPresent(wanted -> settings.keySet().removeIf(name -> !name.equalsIgnoreCase(wanted)));
        TimeFormat format = TimeFormat.of(invocation);
        out.line("Configuration data as of " + format.format(format.instant(), ""));
        settings.forEach((name, value) -> out.line(String.format(Locale.ROOT, "%-23s = %s", name, value)));
        out.line("");
        return ping();
    }

    private int print(Stream<String> lines) {
        lines.map(Notation::printable).forEach(out::line);
        return 0;
    }

    private void printRecord(List<String> lines) {
        out.line(arguments.has("oneliner") ? String.join(" ", lines) : String.join("\n   ", lines) + "\n");
    }
}
