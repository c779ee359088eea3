package io.muster.slurm.query;

import io.muster.slurm.command.Arguments;
import io.muster.slurm.command.Invocation;
import io.muster.slurm.command.OptionTable;
import io.muster.slurm.command.SlurmFailure;
import io.muster.slurm.job.HostList;
import io.muster.slurm.job.TimeFormat;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** {@code sinfo}: lists pools as partitions, and their workers and their room for more as nodes. */
public final class Sinfo {
    public static final OptionTable OPTIONS = OptionTable.failingWith(1)
            .honour("-p --partition=", "-n --nodes=", "-t --states=", "-R --list-reasons", "-T --reservation")
            .honour("-o --format=", "-O --Format=", "-l --long", "-s --summarize", "-N --Node", "-e --exact")
            .honour("-h --noheader", "-S --sort=", "-i --iterate=", "-M --clusters --cluster=", "--noconvert")
            // No partition is hidden, and a worker that stops responding leaves its pool.
            .honour("-a --all", "--hide", "--local", "-r --responding", "-d --dead")
            .honour("--help", "--usage", "-V --version")
            .warnOf(CommonFlags.ONE_CLUSTER, "--federation")
            .warnOf("'muster pools' and 'muster workers' say more", "-v --verbose")
            .refuse("use 'muster pools --json' or 'muster workers --json'", "--json", "--yaml");

    private static final String[] VARIABLES = {
        "SLURM_CLUSTERS clusters", "SINFO_FORMAT format", "SINFO_PARTITION partition", "SINFO_SORT sort"
    };
    private static final String ALL_FIELDS = "abcdefghlmnoprstuvwz".replaceAll("[A-Za-z]", "%$0|")
            + "ABCDEFGHILMNOPRSTUVXY".replaceAll("[A-Za-z]", "%$0 |") + "%Z ";
    private static final Set<String> STATES =
            Set.of(("alloc allocated cloud comp completing down drain drained draining fail"
                            + " future futr idle maint mix mixed no_respond npc perfctrs planned power_down powering_down"
                            + " powered_down powering_up reboot_issued reboot_requested resv reserved unk unknown")
                    .split(" "));

    private final Invocation invocation;
    private final Arguments arguments;
    private final List<Field<ClusterPartition>> fields = NodeFields.all();

    private Sinfo(Invocation invocation, Arguments arguments) {
        this.invocation = invocation;
        this.arguments = arguments;
    }

    public static int run(Invocation invocation) throws InterruptedException {
        Arguments arguments =
                OPTIONS.parse(invocation.arguments()).over(OPTIONS.fromVariables(invocation.environment(), VARIABLES));
        if (CommonFlags.printHelpOrVersion(arguments, OPTIONS, "sinfo [OPTIONS]")) {
            return 0;
        }
        CommonFlags.check(arguments, invocation);
        if (!arguments.operands().isEmpty()) {
            throw new SlurmFailure(
                    "Unrecognized option: " + arguments.operands().get(0));
        }
        return CommonFlags.iterate(arguments, invocation, new Sinfo(invocation, arguments)::print);
    }

    private int print(ListingOutput out) {
        if (arguments.has("reservation")) {
            Reservations.tableOf(Reservations.read(new ServiceClient(invocation.client())), TimeFormat.of(invocation))
                    .forEach(out::line);
            return 0;
        }
        List<ClusterPartition> partitions = select();
        LineFormat<ClusterPartition> layout = layoutOf(partitions);
        List<ClusterPartition> rows = rowsOf(partitions, layout);
        List<String> names = partitions.stream().map(ClusterPartition::name).toList();
        List<Field<ClusterPartition>> sortKeys = new ArrayList<>(fields);
        sortKeys.add(Field.of("#p PARTITION", row -> names.indexOf(row.name())));
        rows.sort(Field.order(sortKeys, arguments.get("sort").orElse(arguments.has("Node") ? "N" : "#P,-t")));
        if (!arguments.has("noheader")) {
            arguments.get("clusters").ifPresent(any -> out.line("CLUSTER: " + Notation.CLUSTER));
            out.line(layout.header());
        }
        rows.forEach(row -> out.line(layout.row(row)));
        return 0;
    }

    private List<ClusterPartition> select() {
        List<String> names = CommonFlags.list(arguments, "partition");
        Optional<Set<String>> hosts =
                arguments.get("nodes").map(HostList::expand).map(Set::copyOf);
        Predicate<ClusterNode> filter = stateFilter()
                .and(node -> hosts.map(node::isNamed).orElse(true))
                .and(node -> !arguments.has("dead")
                        && (!arguments.has("list-reasons") || !node.reason().isEmpty()));
        return ClusterPartition.read(new ServiceClient(invocation.client())).stream()
                .filter(partition -> names.isEmpty() || names.contains(partition.name()))
                .map(partition ->
                        partition.with(partition.nodes().stream().filter(filter).toList()))
                .toList();
    }

    /** A node must be in one of the states between commas, or in all of those between ampersands. */
    private Predicate<ClusterNode> stateFilter() {
        String list = arguments.get("states").orElse("all").toLowerCase(Locale.ROOT);
        if (list.equals("all")) {
            return node -> true;
        }
        Set<String> wanted = new HashSet<>();
        for (String state : list.split("[,&]", -1)) {
            if (!STATES.contains(state)) {
                throw new SlurmFailure("Bad state string: \"" + state + "\"");
            }
            wanted.add(state.equals("alloc") ? "allocated" : state);
        }
        return node -> {
            List<String> states = List.of(node.state().complete().split("\\+"));
            return list.contains("&") ? states.containsAll(wanted) : !Collections.disjoint(states, wanted);
        };
    }

    private List<ClusterPartition> rowsOf(List<ClusterPartition> partitions, LineFormat<ClusterPartition> layout) {
        List<Field<ClusterPartition>> distinguishing = layout.fields()
                .filter(field -> Collections.disjoint(field.keys(), NodeFields.SUMS))
                .filter(field -> arguments.has("exact") || Collections.disjoint(field.keys(), NodeFields.SIZES))
                .toList();
        boolean showsPartitions = !arguments.has("Node")
                && layout.fields().anyMatch(field -> field.header().equals("PARTITION"));
        Map<List<String>, List<ClusterPartition>> groups = new LinkedHashMap<>();
        for (ClusterPartition partition : partitions) {
            List<ClusterPartition> singles = partition.nodes().isEmpty() && showsPartitions
                    ? List.of(partition)
                    : partition.nodes().stream()
                            .map(node -> partition.with(List.of(node)))
                            .toList();
            for (ClusterPartition single : singles) {
                List<String> key = new ArrayList<>(distinguishing.stream()
                        .map(field -> field.textOf(single))
                        .toList());
                if (arguments.has("Node")) {
                    key.addAll(List.of(partition.name(), single.nodes().toString()));
                }
                groups.computeIfAbsent(key, absent -> new ArrayList<>()).add(single);
            }
        }
        // A route and its pool have the same nodes.
        return groups.values().stream()
                .map(group -> group.get(0)
                        .with(group.stream()
                                .flatMap(single -> single.nodes().stream())
                                .distinct()
                                .toList()))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private LineFormat<ClusterPartition> layoutOf(List<ClusterPartition> partitions) {
        Consumer<String> unknown = name -> invocation.error("Invalid node format specification: " + name);
        Arguments.Flag flag = arguments.lastOf("format", "Format").orElse(null);
        if (flag == null) {
            return LineFormat.ofLetters(defaultFormat(partitions), fields, unknown);
        }
        boolean hasNames = flag.option().name().equals("Format");
        if (flag.value().equalsIgnoreCase(hasNames ? "all" : "%all")) {
            return LineFormat.ofLetters(ALL_FIELDS, fields, unknown);
        }
        return hasNames
                ? LineFormat.ofNames(flag.value(), fields, unknown)
                : LineFormat.ofLetters(flag.value(), fields, unknown);
    }

    private String defaultFormat(List<ClusterPartition> partitions) {
        boolean isLong = arguments.has("long");
        int partition = partitions.stream()
                .mapToInt(each -> each.name().length() + (each.isDefault() ? 1 : 0))
                .reduce("PARTITION".length(), Math::max);
        if (arguments.has("summarize")) {
            return "%" + partition + "P %.5a %.10l %.16F %N";
        }
        if (arguments.has("Node")) {
            int node = 1
                    + partitions.stream()
                            .flatMap(each -> each.nodes().stream())
                            .mapToInt(each -> each.name().length())
                            .reduce("NODELIST".length(), Math::max);
            return "%" + node + "N %.6D %." + partition + "P "
                    + (isLong ? "%.11T %4c %.8z %.6m %.8d %.6w %.8f %20E" : "%6t");
        }
        if (arguments.has("list-reasons")) {
            return isLong ? "%20E %12U %19H %6t %N" : "%20E %9u %19H %N";
        }
        return "%" + partition + "P %.5a %.10l " + (isLong ? "%.10s %.4r %.8h %.10g %.6D %.11T %N" : "%.6D %.6t %N");
    }
}
