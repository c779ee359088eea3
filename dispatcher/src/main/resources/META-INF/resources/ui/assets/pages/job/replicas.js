import { html } from "../../html.js";
import { Card } from "../../parts.js";
import { Table } from "../../table.js";

const SHOWN_OF_DIGEST = 19;

/** @type {(spec: Job["spec"]) => string} */
export const describeReplication = ({ replicas, quorum, maxReplicas, adaptive }) =>
  [
    replicas && `${replicas} at once`,
    quorum && `a quorum of ${quorum}`,
    maxReplicas && `at most ${maxReplicas}`,
    adaptive && "adaptive",
  ]
    .filter(Boolean)
    .join(", ");

/** @type {Component<JobProps>} */
export function Replicas({ job }) {
  const rows = job.attempts.flatMap(({ number, replica }) =>
    replica
      ? {
          key: number,
          cells: [
            number,
            replica.machine,
            replica.digest && html`<code>${replica.digest.slice(0, SHOWN_OF_DIGEST)}</code>`,
            replica.verdict,
          ],
        }
      : [],
  );
  const headings = ["Attempt", "Machine", "Digest", "Verdict"];
  return rows.length > 0 && html`<${Card} title="Replicas"><${Table} headings=${headings} rows=${rows} /><//>`;
}
