package io.muster.slurm.query;

import static java.util.stream.Collectors.joining;

import io.muster.api.Text;
import io.muster.api.job.Identity;
import io.muster.client.Endpoint;
import io.muster.slurm.command.Arguments;
import io.muster.slurm.command.Invocation;
import io.muster.slurm.command.OptionTable;
import io.muster.slurm.command.SlurmFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** {@code sacctmgr}: lists the caller's accounts, which tools check before they submit. It changes nothing. */
public final class Sacctmgr {
    public static final OptionTable OPTIONS = OptionTable.failingWith(1)
            .honour("-s --associations", "-n --noheader", "-p --parsable", "-P --parsable2", "-r --readonly")
            .honour("-i --immediate", "-Q --quiet", "-h --help", "--usage", "-V --version")
            .warnOf("it has nothing more to say", "-v --verbose");

    private static final String USAGE = "sacctmgr [OPTIONS] list user|associations [NAME] [format=FIELD,...]";
    private static final Pattern FORMAT_ITEM = Pattern.compile("([A-Za-z]+)(?:%(-?[1-9][0-9]{0,3}))?");
    private static final int DEFAULT_WIDTH = 10;

    private enum Property {
        ACCOUNT("Account"),
        CLUSTER("Cluster"),
        DEFAULTACCOUNT("Def Acct"),
        USER("User");

        private final String header;

        Property(String header) {
            this.header = header;
        }
    }

    /** A negative width aligns the column to the left. */
    private record Column(Property property, int width) {}

    private final Arguments arguments;
    private final List<String> users = new ArrayList<>();
    private final List<Column> columns = new ArrayList<>();
    private boolean hasLineForEachAccount;

    /** Reads words such as {@code list user ada format=account}. */
    Sacctmgr(Arguments arguments) {
        this.arguments = arguments;
        List<String> words = arguments.operands();
        String request = words.stream().limit(2).collect(joining(" ")).toLowerCase(Locale.ROOT);
        if (!request.matches("(list|show) (users?|assoc(iations?)?)")) {
            throw new SlurmFailure("only 'list user' and 'list associations' are supported on Muster: an account is a"
                    + " queue, and the service's settings say who may use it");
        }
        boolean listsUsers = request.contains(" user");
        hasLineForEachAccount = !listsUsers || arguments.has("associations");
        words.stream().skip(2).forEach(this::readSpecification);
        if (columns.isEmpty()) {
            readSpecification(listsUsers ? "format=user,defaultaccount" : "format=cluster,account,user");
            if (listsUsers && hasLineForEachAccount) {
                readSpecification("format=cluster,account");
            }
        }
    }

    public static int run(Invocation invocation) {
        Arguments arguments = OPTIONS.parse(invocation.arguments());
        if (CommonFlags.printHelpOrVersion(arguments, OPTIONS, USAGE)) {
            return 0;
        }
        CommonFlags.check(arguments, invocation);
        Sacctmgr listing = new Sacctmgr(arguments);
        Identity caller = new ServiceClient(invocation.client()).get(Endpoint.of("me"), Identity.class);
        try (ListingOutput out = new ListingOutput()) {
            listing.lines(invocation.login(), caller).forEach(out::line);
        }
        return 0;
    }

    List<String> lines(String login, Identity caller) {
        if (!List.of(login, caller.user()).containsAll(users)) {
            throw new SlurmFailure("Muster lists only your own accounts, and you are " + login);
        }
        List<String> lines = new ArrayList<>();
        if (!arguments.has("noheader")) {
            lines.add(join(column -> pad(column, column.property().header)));
            if (!isParsable()) {
                lines.add(join(column -> "-".repeat(room(column))));
            }
        }
        for (String account : hasLineForEachAccount ? caller.queues() : List.of("")) {
            lines.add(join(column -> cell(
                    column,
                    switch (column.property()) {
                        case ACCOUNT -> account;
                        case CLUSTER -> Notation.CLUSTER;
                        case DEFAULTACCOUNT -> caller.defaultQueue();
                        case USER -> users.isEmpty() ? login : users.get(0);
                    })));
        }
        return lines;
    }

    private void readSpecification(String word) {
        String[] parts = word.split("=", 2);
        String key = parts[0].toLowerCase(Locale.ROOT);
        if (parts.length == 1) {
            hasLineForEachAccount |= key.equals("withassoc");
            if (!key.matches("where|withassoc")) {
                users.add(word);
            }
        } else if (key.matches("(name|user)s?")) {
            users.add(parts[1]);
        } else if (key.equals("format")) {
            Stream.of(parts[1].split(",", -1)).map(Sacctmgr::columnOf).forEach(columns::add);
        } else {
            throw new SlurmFailure("the condition " + Text.quote(word) + " is not supported on Muster; use grep");
        }
    }

    private static Column columnOf(String item) {
        Matcher form = FORMAT_ITEM.matcher(item);
        Property property = Stream.of(Property.values())
                .filter(known ->
                        form.matches() && known.name().startsWith(form.group(1).toUpperCase(Locale.ROOT)))
                .findFirst()
                .orElseThrow(() -> new SlurmFailure("Unknown field " + Text.quote(item)
                        + "; Muster has Account, Cluster, DefaultAccount and User"));
        return new Column(property, form.group(2) == null ? DEFAULT_WIDTH : Integer.parseInt(form.group(2)));
    }

    private String cell(Column column, String text) {
        return isParsable() || text.length() <= room(column)
                ? pad(column, text)
                : LineFormat.fit(text, room(column) - 1, false) + "+";
    }

    private String pad(Column column, String text) {
        return isParsable() ? text : LineFormat.fit(text, room(column), column.width() > 0);
    }

    private String join(Function<Column, String> textOf) {
        String separator = isParsable() ? "|" : " ";
        return columns.stream()
                .map(textOf)
                .collect(joining(separator, "", arguments.has("parsable2") ? "" : separator));
    }

    private boolean isParsable() {
        return arguments.has("parsable") || arguments.has("parsable2");
    }

    private static int room(Column column) {
        return Math.abs(column.width());
    }
}
