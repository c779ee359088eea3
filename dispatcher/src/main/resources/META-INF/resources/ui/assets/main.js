import { get, isSignedIn, Refused, signIn, signInWithCode, signOut } from "./api.js";
import { h, patch } from "./dom.js";
import { dropHiddenOutput } from "./output.js";
import { costPage } from "./pages/cost.js";
import { efficiencyPage } from "./pages/efficiency.js";
import { jobPage } from "./pages/job.js";
import { jobsPage } from "./pages/jobs.js";
import { poolPage } from "./pages/pool.js";
import { card, empty } from "./parts.js";

/** @type {Map<string, Page>} */
const PAGES = new Map([
  ["cost", costPage],
  ["efficiency", efficiencyPage],
  ["pool", poolPage],
  ["jobs", jobsPage],
]);

/** @type {Session | null} */
let session = null;
/** What is on the page, and since when it has been known to be true. */
let shown = { hash: "none", at: new Date() };
let turn = 0;
let timer = 0;

/** @type {(id: string, ...content: (Node | false | "")[]) => void} */
const fill = (id, ...content) =>
  patch(
    document.getElementById(id) ?? document.body,
    content.filter((part) => part instanceof Node),
  );

/** @type {(failure: unknown) => string} */
const causeOf = (failure) => (failure instanceof Error ? failure.message : String(failure));

function route() {
  const [path = "", query = ""] = location.hash.split("?");
  const [, name = "", subject = ""] = path.split("/");
  return { path, name: PAGES.has(name) ? name : "cost", subject, params: new URLSearchParams(query) };
}

/** @type {(known: Session) => Context} */
function contextFor(known) {
  const { path, subject, params } = route();
  return {
    session: known,
    subject,
    params,
    choose(changes) {
      const next = Object.entries({ ...Object.fromEntries(params), cursor: "", ...changes }).filter(
        ([, value]) => value,
      );
      location.hash = `${path || "#/cost"}?${new URLSearchParams(next)}`;
    },
    act: (action) => action.then(refresh, (failure) => alert(`That did not work: ${causeOf(failure)}`)),
  };
}

async function refresh() {
  const mine = ++turn;
  const began = performance.now();
  clearTimeout(timer);
  dropHiddenOutput();
  if (!isSignedIn()) return showSignIn("");
  if (document.hidden) return;
  const { name, subject } = route();
  let everySeconds = 3;
  try {
    session ??= /** @type {Session} */ (await get("/ui/data/session"));
    const view = await (name === "jobs" && subject ? jobPage : (PAGES.get(name) ?? costPage))(contextFor(session));
    if (mine !== turn) return;
    show(view);
    everySeconds = view.everySeconds;
  } catch (failure) {
    if (mine !== turn) return;
    if (failure instanceof Refused && failure.status === 401)
      return showSignIn(`That token is not accepted: ${failure.message}.`);
    showFailure(causeOf(failure));
  }
  // A page whose data is slow asks less often.
  timer = setTimeout(refresh, Math.min(15_000, Math.max(1000 * everySeconds, 5 * (performance.now() - began))));
}

/** @type {(view: View) => void} */
function show(view) {
  const moved = shown.hash.split("?")[0] !== route().path;
  document.title = `${view.title} – Muster`;
  showTop();
  fill("trouble");
  if (moved) fill("page");
  fill("page", ...view.content);
  if (moved && shown.hash !== "none") document.getElementById("page")?.focus({ preventScroll: true });
  shown = { hash: location.hash, at: new Date() };
  dropHiddenOutput();
  view.draw?.();
}

/** @type {(cause: string) => void} */
function showFailure(cause) {
  showTop();
  if (shown.hash === location.hash) {
    fill(
      "trouble",
      h(
        "p.notice",
        {},
        `Not up to date: ${cause}. This is how things stood at ${shown.at.toLocaleTimeString("en-GB")}; trying again.`,
      ),
    );
  } else {
    fill("page", card("This page cannot be shown", empty(cause)));
    shown.hash = "none";
  }
}

function showTop() {
  const links = [...PAGES.keys()].map((name) =>
    h("a", { href: `#/${name}`, "aria-current": name === route().name && "page" }, name),
  );
  fill(
    "top",
    h("b", {}, h("img", { src: "/ui/assets/icon.svg", alt: "" }), "Muster"),
    isSignedIn() && h("nav", { "aria-label": "Pages" }, links),
    isSignedIn() &&
      h(
        "div.controls",
        {},
        h("span.soft", {}, session?.user),
        h("button", { onclick: () => showSignIn("") }, "Sign out"),
      ),
  );
}

/** @type {(why: string) => void} */
function showSignIn(why) {
  signOut();
  session = null;
  shown.hash = "none";
  turn++;
  /** @type {(event: Event) => void} */
  const onsubmit = (event) => {
    event.preventDefault();
    signIn(String(new FormData(/** @type {HTMLFormElement} */ (event.target)).get("token")).trim());
    refresh();
  };
  document.title = "Sign in – Muster";
  showTop();
  fill("trouble", why && h("p.notice", {}, why));
  fill(
    "page",
    h(
      "form.card.sign-in",
      { onsubmit },
      h("h1", {}, "Sign in"),
      h("p.soft", {}, "Open the link that 'muster up' printed, or give a token. It is kept until this tab is closed."),
      h("label", {}, "Token", h("input", { name: "token", type: "password", required: true, autocomplete: "off" })),
      h("button", {}, "Sign in"),
    ),
  );
  dropHiddenOutput();
}

async function arrive() {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (code) {
    history.replaceState(null, "", "/");
    try {
      await signInWithCode(code);
    } catch (failure) {
      return showSignIn(`You are not signed in: ${causeOf(failure)}.`);
    }
  }
  refresh();
}

addEventListener("hashchange", arrive);
addEventListener("resize", () => isSignedIn() && refresh());
document.addEventListener("visibilitychange", () => isSignedIn() && refresh());
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => isSignedIn() && refresh());
arrive();
