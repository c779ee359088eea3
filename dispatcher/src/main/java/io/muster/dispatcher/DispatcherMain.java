package io.muster.dispatcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.InvalidInputException;
import io.muster.api.Json;
import io.muster.dispatcher.failure.FatalException;
import io.muster.dispatcher.log.LogFields;
import io.muster.settings.LaunchOptions;
import io.muster.settings.LogSettings;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.annotations.QuarkusMain;

/** The dispatcher program. Its one argument is a {@link LaunchOptions} in JSON, which the command line writes. */
@QuarkusMain
public final class DispatcherMain {
    private DispatcherMain() {}

    public static void main(String[] args) {
        try {
            InvalidInputException.check(args.length == 1, "the dispatcher", "is started by 'muster up'");
            RuntimeConfig.setCurrent(RuntimeConfig.fromLaunch(Json.read(args[0].getBytes(UTF_8), LaunchOptions.class)));
        } catch (InvalidInputException | FatalException e) {
            Lifecycle.printError(e);
            System.exit(e instanceof InvalidInputException ? 2 : 1);
        }
        RuntimeConfig.current().httpProperties().forEach(System::setProperty);
        if (RuntimeConfig.current().settings().log().format() == LogSettings.Format.JSON) {
            System.setProperty(LogFields.JSON_FORMAT, "true");
        }
        Quarkus.run(Lifecycle.class);
    }
}
