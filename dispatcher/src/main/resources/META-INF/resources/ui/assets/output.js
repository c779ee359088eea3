import { useEffect, useRef, useState } from "preact/hooks";
import { act } from "./actions.js";
import { param } from "./address.js";
import { download } from "./api.js";
import { count, number } from "./format.js";
import { html } from "./html.js";
import { Log, MOST_CHARACTERS } from "./output/log.js";
import { loadLibrary } from "./output/screen.js";
import { Search } from "./output/search.js";
import { follow } from "./output/stream.js";
import { View } from "./output/view.js";
import { gangWriter, taskWriter } from "./output/writers.js";
import { lastAttempt } from "./pages/job/attempts.js";
import { Caveats, Choice } from "./parts.js";
import { usePolling } from "./polling.js";

const HELP_ID = "output-help";
const WARNINGS_EVERY_SECONDS = 15;
const DROPPED = `the page holds only the last ${number(MOST_CHARACTERS / 1e6)} million characters, so download the output to read its start`;

/** @type {(size: number, first: number) => [string, string][]} */
const numbers = (size, first) =>
  Array.from({ length: size }, (_, index) => [String(first + index), String(first + index)]);

/**
 * The output of a job that has had an attempt, and that the user may read. `path` is the job's in the API.
 * @type {Component<{job: Job, path: string, session: Session}>}
 */
export function Output({ job, path }) {
  const attempt = param("attempt", String(lastAttempt(job)?.number ?? 0));
  const ranks = job.attempts[Number(attempt) - 1]?.tasks ?? job.spec.tasks;
  // An elastic job's attempt may lack the rank that was chosen for another.
  const rank = Number(param("rank")) < ranks ? param("rank") : "";
  const logs = `${path}/logs?${new URLSearchParams({ rank, attempt })}`;
  const file = `${job.id}-attempt-${attempt}${rank && `-rank-${rank}`}.log`;
  const [restarts, setRestarts] = useState(0);
  const { data } = usePolling(
    (get) => /** @type {Promise<OutputWarnings>} */ (get(`${path}/logs/warnings`)),
    WARNINGS_EVERY_SECONDS,
    `${path} ${job.state}`,
  );
  const warnings = data?.items.filter((each) => String(each.attempt) === attempt) ?? [];
  const choices = html`
    <div class="controls">
      <${Choice} name="rank" label="Rank" options=${[["", "All"], ...numbers(ranks, 0)]} value=${rank} />
      <${Choice} name="attempt" label="Attempt" options=${numbers(job.attempts.length, 1)} value=${attempt} />
      <${Download} key=${logs} logs=${logs} file=${file} />
    </div>`;
  return html`
    <${Caveats} caveats=${warnings.map(({ message }) => message)} />
    <div class="output-layout">
      ${choices}
      <${Reader} key=${`${logs} ${restarts}`} logs=${logs} isGang=${rank === "" && job.spec.tasks > 1}
        onChanged=${() => setRestarts(restarts + 1)} />
    </div>`;
}

/** @type {Component<{logs: string, file: string}>} */
function Download({ logs, file }) {
  const [isBusy, setBusy] = useState(false);
  async function onClick() {
    if (isBusy) return;
    setBusy(true);
    await act(download(logs, file));
    setBusy(false);
  }
  return html`<button type="button" aria-disabled=${isBusy} onClick=${onClick}>${isBusy ? "Downloading…" : "Download output"}</button>`;
}

/**
 * Shows one stream of output, and must be replaced to show another.
 * @type {Component<{logs: string, isGang: boolean, onChanged: () => void}>}
 */
function Reader({ logs, isGang, onChanged }) {
  const element = useRef(/** @type {HTMLElement | null} */ (null));
  const [log] = useState(() => new Log());
  const [{ view }, setShown] = useState({ view: /** @type {View | null} */ (null) });
  const [problem, setProblem] = useState("");
  useEffect(() => {
    const reading = new AbortController();
    const read = () => {
      if (reading.signal.aborted || !element.current) return;
      const view = new View(log, element.current, HELP_ID, () => setShown({ view }));
      reading.signal.addEventListener("abort", () => view.close());
      const write = isGang ? gangWriter(log) : taskWriter(log);
      const onText = (/** @type {string} */ text) => {
        write(text);
        view.update();
      };
      return follow(`${logs}&follow=true&progress=true`, reading.signal, { onText, onProblem: setProblem, onChanged });
    };
    loadLibrary().then(read, () => setProblem("the terminal cannot be loaded, so reload the page"));
    return () => reading.abort();
  }, []);
  return html`
    <${Search} log=${log} view=${view} />
    <div class="output-screen">
      <${Caveats} caveats=${[problem, log.first > 0 ? DROPPED : ""]} />
      <div class="output" id="output" ref=${element}></div>
      ${view && html`<${Position} log=${log} view=${view} />`}
      <p class="unseen" id=${HELP_ID}>
        The arrow keys, Page Up, Page Down, Home and End scroll. The lines in sight follow as text.
      </p>
    </div>`;
}

/** @type {Component<{log: Log, view: View}>} */
function Position({ log, view }) {
  const isPart = view.hasEarlier || view.hasLater;
  const { from, to } = view.lines;
  const lines = isPart ? `Lines ${number(from)} to ${number(to)} of ${number(log.lines)}` : count(log.lines, "line");
  /** @type {(label: string, move: () => void, isPossible?: boolean) => Child} */
  const button = (label, move, isPossible = true) =>
    html`<button key=${label} type="button" aria-disabled=${!isPossible} onClick=${() => isPossible && move()}>${label}</button>`;
  return html`
    <div class="controls output-position">
      <span class="soft" id="output-lines">${lines}${view.isPaused && ". Paused while text is selected"}</span>
      <span class="controls">
        ${button("Start", () => view.showStart())}
        ${isPart && button("Earlier", () => view.showEarlier(), view.hasEarlier)}
        ${isPart && button("Later", () => view.showLater(), view.hasLater)}
        ${button("End", () => view.showEnd())}
      </span>
    </div>`;
}
