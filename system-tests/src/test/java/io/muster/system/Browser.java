package io.muster.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.harness.Await;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.WindowType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;

/** A page in headless Chromium. */
final class Browser implements AutoCloseable {
    private static final int DESKTOP_WIDTH = 1200;
    private static final int PHONE_WIDTH = 390;
    private static final int HEIGHT = 900;

    private final ChromeDriver driver;

    Browser(URI page) {
        ChromeOptions options = new ChromeOptions()
                .setBinary(Prerequisites.requireProgram("chromium"))
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--window-size=1200,900");
        // A test's ingress has a certificate from an authority of its own.
        options.setAcceptInsecureCerts(true);
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(new File(Prerequisites.requireProgram("chromedriver")))
                        .build(),
                options);
        driver.get(page.toString());
    }

    List<WebElement> findAll(String selector) {
        return driver.findElements(By.cssSelector(selector));
    }

    /** One script finds and reads the elements, because the page may replace them at any moment. */
    List<String> visibleTexts(String selector) {
        return strings(driver.executeScript(
                "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility()).map(e => e.innerText.trim())",
                selector));
    }

    List<String> styles(String selector, String property) {
        return strings(driver.executeScript(
                "return [...document.querySelectorAll(arguments[0])].map(e => getComputedStyle(e).getPropertyValue(arguments[1]))",
                selector,
                property));
    }

    private static List<String> strings(Object array) {
        return ((List<?>) array).stream().map(String::valueOf).toList();
    }

    void open(String url) {
        driver.get(url);
    }

    void back() {
        driver.navigate().back();
    }

    /** Lists the addresses that Back and Forward lead to. */
    List<String> history() {
        Object entries =
                driver.executeCdpCommand("Page.getNavigationHistory", Map.of()).get("entries");
        return ((List<?>) entries)
                .stream()
                        .map(entry -> String.valueOf(((Map<?, ?>) entry).get("url")))
                        .toList();
    }

    /** Takes the steps in a new tab, which is then closed. */
    void inNewTab(String url, Runnable steps) {
        String first = driver.getWindowHandle();
        driver.switchTo().newWindow(WindowType.TAB);
        try {
            open(url);
            steps.run();
        } finally {
            driver.close();
            driver.switchTo().window(first);
        }
    }

    void reload() {
        driver.navigate().refresh();
    }

    /** Runs the body of a function in the page, and returns its result. */
    Object evaluate(String script, Object... arguments) {
        return driver.executeScript(script, arguments);
    }

    String currentUrl() {
        return driver.getCurrentUrl();
    }

    /** Waits until the page shows all these words, and returns the page's text. */
    String awaitText(String... words) {
        return Await.until(
                () -> String.valueOf(driver.executeScript("return document.body?.innerText")),
                text -> Stream.of(words).allMatch(text::contains));
    }

    /** Presses Tab until the element with this name, label or text has the focus, and then types there. */
    void typeAt(String target, CharSequence... keys) {
        Await.until(
                () -> {
                    press(Keys.TAB);
                    return focused();
                },
                target::equals);
        press(keys);
    }

    /** Types wherever the focus is. */
    void press(CharSequence... keys) {
        if (keys.length > 0) {
            new Actions(driver).sendKeys(keys).perform();
        }
    }

    /** The name, the label or else the text of the element that has the focus. */
    String focused() {
        return String.valueOf(
                evaluate("const e = document.activeElement; return e.name || e.ariaLabel || e.innerText.trim()"));
    }

    /** What the field with this name holds. */
    String valueOf(String field) {
        return String.valueOf(evaluate("return document.getElementsByName(arguments[0])[0]?.value", field));
    }

    void acceptDialog() {
        driver.switchTo().alert().accept();
    }

    void emulateColorScheme(String scheme) {
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
    }

    void emulatePhone() {
        emulateWidth(PHONE_WIDTH);
    }

    void emulateDesktop() {
        emulateWidth(DESKTOP_WIDTH);
    }

    private void emulateWidth(int width) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", HEIGHT, "deviceScaleFactor", 1, "mobile", false));
        // Charts and tables follow a new width in the next frame.
        driver.executeAsyncScript("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))");
    }

    void emulateTimeZone(String zone) {
        driver.executeCdpCommand("Emulation.setTimezoneOverride", Map.of("timezoneId", zone));
    }

    /** Sets the browser's clock ahead by this much, from the next time that a document is loaded. */
    void skewClock(Duration ahead) {
        driver.executeCdpCommand(
                "Page.addScriptToEvaluateOnNewDocument", Map.of("source", """
                window.Date = class extends Date {
                  constructor(...given) { super(...(given.length ? given : [new.target.now()])); }
                  static now() { return super.now() + %d; }
                };""".formatted(ahead.toMillis())));
    }

    /**
     * Checks the page as it is now: axe-core finds nothing, on a desktop in light colours and on a phone in dark ones,
     * nothing is cut off or needs scrolling sideways, and the console has no error. It ends at a desktop's width.
     */
    void assertUsable() {
        emulatePhone();
        emulateColorScheme("light");
        List<String> light = styles("body", "background-color");
        emulateColorScheme("dark");
        assertThat(styles("body", "background-color")).isNotEqualTo(light);
        assertThat(accessibilityViolations()).as("axe-core, on a phone").isEmpty();
        assertThat(cutOff()).as("cut off on a phone").isEmpty();
        emulateDesktop();
        emulateColorScheme("light");
        assertThat(accessibilityViolations()).as("axe-core, on a desktop").isEmpty();
        assertThat(cutOff()).as("cut off on a desktop").isEmpty();
        assertThat(consoleErrors()).as("the console").isEmpty();
    }

    /** Lists what breaks axe-core's default rules, each with the element. */
    List<String> accessibilityViolations() {
        if (Boolean.TRUE.equals(evaluate("return !window.axe"))) {
            try (InputStream axe = requireNonNull(Browser.class.getResourceAsStream("/axe.min.js"))) {
                evaluate(new String(axe.readAllBytes(), UTF_8));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return strings(driver.executeAsyncScript("""
                axe.run({resultTypes: ["violations"], preload: false})
                  .then(({violations}) => violations.flatMap(({id, nodes}) =>
                    nodes.map(node => `${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`)))
                  .then(arguments[0], failure => arguments[0]([String(failure)]))"""));
    }

    /** Lists the parts that are wider than their place. Code, charts and what is marked {@code data-scrolls} may be. */
    List<String> cutOff() {
        return strings(evaluate("""
                return [...document.querySelectorAll("html, header, .card, .scroll, td, dd, a, h1")]
                  .filter(e => e.clientWidth > 0 && e.scrollWidth > e.clientWidth + 1)
                  .filter(e => !e.closest("pre, .chart, [data-scrolls]"))
                  .map(e => `${e.tagName}.${e.className}: ${e.innerText.slice(0, 80)}`)"""));
    }

    void saveDownloadsIn(Path folder) {
        driver.executeCdpCommand(
                "Browser.setDownloadBehavior", Map.of("behavior", "allow", "downloadPath", folder.toString()));
    }

    /** Lists uncaught exceptions and violations of the Content Security Policy. */
    List<String> consoleErrors() {
        return driver.manage().logs().get("browser").getAll().stream()
                .map(LogEntry::getMessage)
                .filter(message -> !message.contains("Failed to load resource"))
                // Chromium's advice on speed, which the way that xterm.js draws its letters brings on.
                .filter(message -> !message.contains("Canvas2D: Multiple readback operations"))
                .toList();
    }

    @Override
    public void close() {
        driver.quit();
    }
}
