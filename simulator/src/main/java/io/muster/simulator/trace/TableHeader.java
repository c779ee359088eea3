package io.muster.simulator.trace;

import static java.util.stream.Collectors.joining;

import io.muster.api.InvalidInputException;
import io.muster.api.Text;
import io.muster.api.document.Scalars;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table's columns, and which column has each {@link ColumnRole}. */
final class TableHeader {
    private final List<Column> columns;
    private final boolean sacct;
    private final boolean readsResources;
    private final Map<ColumnRole, List<Column>> matches = new EnumMap<>(ColumnRole.class);
    private final Set<ColumnRole> chosen = EnumSet.noneOf(ColumnRole.class);

    /** Each of {@code choices} is {@code ROLE=NAME}. */
    TableHeader(List<String> names, List<String> choices, boolean readsResources) {
        columns = IntStream.range(0, names.size())
                .mapToObj(index -> Column.of(index, names.get(index)))
                .toList();
        sacct = SacctRules.recognises(names);
        this.readsResources = readsResources;
        for (ColumnRole role : ColumnRole.values()) {
            matches.put(role, bestColumnsFor(role));
        }
        if (has(ColumnRole.START)
                && has(ColumnRole.END)
                && has(ColumnRole.RUNTIME)
                && column(ColumnRole.RUNTIME).key().matches(ColumnRole.SharedPatterns.WALL_TIME)) {
            matches.put(ColumnRole.RUNTIME, List.of());
        }
        choices.forEach(this::choose);
        if (!has(ColumnRole.UPLOADSIZE) && !chosen.contains(ColumnRole.UPLOAD)) {
            matches.remove(ColumnRole.UPLOAD);
        }
        for (ColumnRole role : ColumnRole.RESOURCES) {
            boolean isChosenAsWidth = chosen.contains(ColumnRole.TASKS) && !chosen.contains(role) && isAlsoWidth(role);
            if (!readsResources || isChosenAsWidth) {
                matches.remove(role);
                chosen.remove(role);
            }
        }
    }

    List<Column> columns() {
        return columns;
    }

    boolean isSacct() {
        return sacct;
    }

    boolean has(ColumnRole role) {
        return !matchesFor(role).isEmpty();
    }

    Column column(ColumnRole role) {
        return matchesFor(role).get(0);
    }

    /** Returns the columns to try in turn. sacct has several for each resource, of which a row may fill only some. */
    List<Column> sourcesOf(ColumnRole role) {
        return sacct && ColumnRole.RESOURCES.contains(role) && !chosen.contains(role)
                ? SacctRules.namesOf(role).stream()
                        .flatMap(name -> columns.stream()
                                .filter(column -> name.matcher(column.key()).matches()))
                        .toList()
                : List.of(column(role));
    }

    boolean readsResources() {
        return readsResources;
    }

    List<ColumnRole> missingRoles() {
        return requiredRoles().filter(role -> !has(role)).toList();
    }

    /** Counts the recognised roles. A high count tells the header from titles and data rows. */
    long rolesFound() {
        return Stream.of(ColumnRole.values())
                .filter(role -> !role.isRequest() && has(role))
                .count();
    }

    TableHeader validate() {
        if (!missingRoles().isEmpty()) {
            throw new InvalidInputException("no column for "
                    + missingRoles().stream().map(ColumnRole::toString).collect(joining(" or "))
                    + " among "
                    + Text.printable(
                            Text.shorten(columns.stream().map(Column::name).collect(joining(", ")), 200))
                    + (sacct ? "; run sacct with " + SacctRules.FORMAT + ", or" : ";")
                    + " choose with --columns "
                    + missingRoles().stream().map(role -> role + "=NAME").collect(joining(",")));
        }
        Stream.concat(requiredRoles(), ColumnRole.RESOURCES.stream())
                .filter(role -> matchesFor(role).size() > 1)
                .forEach(role -> {
                    throw new InvalidInputException(matchesFor(role).stream()
                                    .map(column -> Text.quote(column.name()))
                                    .collect(joining(" and "))
                            + " could each be " + role + "; rename one, or choose with --columns " + role + "=NAME");
                });
        validateRequests();
        return this;
    }

    String describe() {
        return (sacct ? "sacct output" : "a table") + ", with "
                + Stream.concat(
                                requiredRoles(),
                                Stream.of(ColumnRole.values())
                                        .filter(role -> (role == ColumnRole.ESTIMATE || role.isRequest()) && has(role)))
                        .map(role -> role + " from "
                                + sourcesOf(role).stream()
                                        .map(column -> Text.quote(column.name()))
                                        .collect(joining(" or ")))
                        .collect(joining(", "))
                + describeUnread(ColumnRole.CPUS, "cpu|vcpu|core") + describeUnread(ColumnRole.GPUS, "gpu")
                + (readsResources && hasColumn("reqgres") && !hasColumn("allocgres")
                        ? "; 'ReqGRES' is not read, so add AllocGRES if the TRES have no GPUs"
                        : "");
    }

    private boolean hasColumn(String key) {
        return columns.stream().anyMatch(column -> column.key().equals(key));
    }

    /** Names a column that may count the resource for the whole job, since leaving it out changes the cost. */
    private String describeUnread(ColumnRole role, String things) {
        return columns.stream()
                .filter(column -> readsResources
                        && !has(role)
                        && !column.equals(column(ColumnRole.TASKS))
                        && column.key().matches(ColumnRole.SharedPatterns.counting(things)))
                .findFirst()
                .map(column -> "; " + Text.quote(column.name())
                        + " is not read, so if it is for each task, choose it with --columns " + role + "=NAME")
                .orElse("");
    }

    private void validateRequests() {
        for (ColumnRole role : ColumnRole.values()) {
            if (role.isRequest() && chosen.contains(role) && !has(role)) {
                throw new InvalidInputException("no column has the name that --columns gives for " + role);
            }
            if (role.isRequest() && !chosen.contains(role) && isAlsoWidth(role)) {
                throw new InvalidInputException(
                        Text.quote(column(role).name())
                                + " could be the number of tasks, or what each task needs; add a column tasks, or choose it with --columns tasks=NAME");
            }
        }
    }

    /** Without a column of tasks, one of GPUs or CPUs gives the width. Those of sacct are totals, so they can give both. */
    private boolean isAlsoWidth(ColumnRole role) {
        return !sacct && has(role) && has(ColumnRole.TASKS) && column(role).equals(column(ColumnRole.TASKS));
    }

    private Stream<ColumnRole> requiredRoles() {
        return !has(ColumnRole.RUNTIME) && has(ColumnRole.START) && has(ColumnRole.END)
                ? Stream.of(ColumnRole.SUBMIT, ColumnRole.START, ColumnRole.END, ColumnRole.TASKS)
                : Stream.of(ColumnRole.SUBMIT, ColumnRole.RUNTIME, ColumnRole.TASKS);
    }

    private List<Column> matchesFor(ColumnRole role) {
        return matches.getOrDefault(role, List.of());
    }

    private List<Column> bestColumnsFor(ColumnRole role) {
        return (sacct ? SacctRules.namesOf(role) : role.names())
                .stream()
                        .map(name -> columns.stream()
                                .filter(column -> name.matcher(column.key()).matches())
                                .toList())
                        .filter(found -> !found.isEmpty())
                        .findFirst()
                        .orElse(List.of());
    }

    private void choose(String choice) {
        String[] parts = choice.split("=", 2);
        InvalidInputException.check(
                parts.length == 2, "--columns", "takes either every column's name, or ROLE=NAME pairs");
        try {
            ColumnRole role = Scalars.choice(parts[0], ColumnRole.class);
            chosen.add(role);
            matches.put(
                    role,
                    columns.stream()
                            .filter(column -> column.name().equalsIgnoreCase(parts[1].strip()))
                            .toList());
        } catch (InvalidInputException e) {
            throw e.at("--columns");
        }
    }
}
