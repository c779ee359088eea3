package io.muster.api.settings;

import io.muster.api.Names;
import io.muster.api.Text;
import io.muster.api.document.Fields;
import java.util.List;
import java.util.Set;

/**
 * What a team's jobs may use.
 *
 * @param pools the only pools that they may run in; any, if this is empty
 */
public record QueueSettings(List<String> secrets, List<String> pools) {
    /** Of a queue that the settings do not name. */
    public static final QueueSettings PLAIN = new QueueSettings(List.of(), List.of());

    public QueueSettings {
        secrets.forEach(secret -> Names.checkSecret("secrets", secret));
    }

    static QueueSettings read(Fields fields, Set<String> knownPools) {
        fields.allowOnly(List.of("secrets", "pools"));
        for (String pool : fields.texts("pools")) {
            if (!knownPools.contains(pool)) {
                throw fields.error(
                        "pools", Text.quote(pool) + " is not one of the pools: " + String.join(", ", knownPools));
            }
        }
        return fields.build(() -> new QueueSettings(fields.texts("secrets"), fields.texts("pools")));
    }
}
