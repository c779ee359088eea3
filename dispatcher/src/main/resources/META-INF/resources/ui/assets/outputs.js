import { get } from "./api.js";
import { h } from "./dom.js";
import { bytes, number } from "./format.js";
import { card, empty, table } from "./parts.js";

const SHOWN = 20;

/**
 * The folders that a job's tasks have saved, and the command that fetches them.
 * @type {(job: Job, path: string) => Promise<HTMLElement>}
 */
export async function outputsCard(job, path) {
  /** @type {SavedFolderPage} */
  const { items, next } = await get(`${path}/outputs`, { limit: String(SHOWN) });
  if (items.length === 0) {
    return card("Saved files", empty(job.endedAt ? "No task saved any." : "Each task saves them when it ends."));
  }
  const hasElements = items.some(({ index }) => index !== undefined);
  const rows = items.map((each) => [
    ...(hasElements ? [String(each.index)] : []),
    String(each.rank),
    each.attempt,
    number(each.files),
    bytes(each.bytes),
  ]);
  return card(
    "Saved files",
    table([...(hasElements ? ["#Element"] : []), "#Rank", "#Attempt", "#Files", "#Size"], rows),
    h(
      "p.soft",
      {},
      next ? `These are the first ${SHOWN}. Fetch them all with ` : "Fetch them with ",
      h("code", {}, `muster download ${job.id} --to out/`),
    ),
  );
}
