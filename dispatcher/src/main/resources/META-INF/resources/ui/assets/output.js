import { call, Refused } from "./api.js";

const MOST_CHARACTERS = 200_000;

/** @type {{element: HTMLElement, path: string, reading: AbortController} | null} */
let shown = null;

/** Each stream holds one of the service's readers, so none may outlive its place on the page. */
export function dropHiddenOutput() {
  if (shown && (!shown.element.isConnected || document.hidden)) {
    shown.reading.abort();
    shown = null;
  }
}

/**
 * Streams output into an element, unless it already does. After a break, the next call starts again.
 * @type {(id: string, path: string) => Promise<void>}
 */
export async function showOutput(id, path) {
  const element = document.getElementById(id);
  if (!element || (shown?.element === element && shown.path === path)) return;
  shown?.reading.abort();
  const reading = new AbortController();
  shown = { element, path, reading };
  try {
    await copy(await call(path, { signal: reading.signal }), element);
  } catch (failure) {
    if (!reading.signal.aborted) {
      element.textContent = `[The output cannot be read: ${failure instanceof Refused ? failure.message : "the stream broke off"}]`;
      shown = null;
    }
  }
}

/** @type {(response: Response, element: HTMLElement) => Promise<void>} */
async function copy(response, element) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  let cut = false;
  let painting = false;
  const paint = () => {
    const atTheEnd = element.scrollHeight - element.scrollTop - element.clientHeight < 20;
    element.textContent = (cut ? "[This is its end; 'muster logs' prints all of it]\n" : "") + text;
    if (atTheEnd) element.scrollTop = element.scrollHeight;
    painting = false;
  };
  paint();
  for (let part = await reader?.read(); part && !part.done; part = await reader?.read()) {
    cut ||= text.length + part.value.length > MOST_CHARACTERS;
    text = (text + part.value).slice(-MOST_CHARACTERS);
    if (!painting) requestAnimationFrame(paint);
    painting = true;
  }
}
