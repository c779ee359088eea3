import { count, duration, number, share } from "../format.js";
import { html } from "../html.js";
import { Card, Caveats, Empty, Figure, Heading, PoolChoice, poolOf } from "../parts.js";
import { PeriodPicker, periodQuery } from "../period.js";
import { usePolling, whenLoaded } from "../polling.js";
import { AdviceCard } from "./efficiency/advice.js";
import { Alternatives, Policies } from "./efficiency/alternatives.js";

/** @type {Page} */
export function EfficiencyPage({ session }) {
  /** @type {Polled<EfficiencyData>} */
  const polled = usePolling(
    (get) => get(`/ui/data/efficiency/${encodeURIComponent(poolOf(session))}`, periodQuery()),
    ({ measures, whatIf }) => (whatIf || measures.jobs === 0 ? 5 : 1),
  );
  // One pool's advice must never stand under the name of another.
  const current = polled.isCurrent ? polled : { ...polled, data: undefined };
  return html`
    <${Heading} title="Efficiency"><${PoolChoice} session=${session} /><${PeriodPicker} session=${session} /><//>
    ${whenLoaded(current, (data) => content(data, session))}`;
}

/** @type {(data: EfficiencyData, session: Session) => Child} */
function content({ measures, whatIf, edit }, session) {
  if (measures.jobs === 0) {
    return html`<${Card} title="Jobs"><${Empty}>No job of this pool ended in this period.<//><//>`;
  }
  return html`
    <div class="figures">
      <${Figure} label="Mean response" value=${duration(measures.meanResponseSeconds)}>
        ${duration(measures.p99ResponseSeconds)} at the 99th percentile of ${count(measures.jobs, "job")}
      <//>
      <${Figure} label="Mean wait" value=${duration(measures.meanWaitSeconds)}>
        ${duration(measures.maxWaitSeconds)} at the longest
      <//>
      <${Figure} label="Mean slowdown" value="${number(measures.meanSlowdown, 1)}×">Response over run time<//>
      <${Figure} label="Leased time used" value=${share(measures.busySeconds, measures.leaseSeconds)}>
        Of ${duration(measures.leaseSeconds)} of workers' time
      <//>
    </div>
    <div class="figures">
      <${Figure} label="Idleness" value=${share(measures.idleness, 1)}>Of ready workers' time<//>
      <${Figure} label="Missed deadlines" value=${number(measures.missedDeadlines)}>
        Late jobs took ${share(measures.waste, 1)} of all jobs' time
      <//>
      <${Figure} label="Share violation" value=${share(measures.shareViolation, 1)}>
        Of jobs' time went beyond a queue's share
      <//>
      ${measures.monotony !== undefined && html`<${Figure} label="Monotony" value=${number(measures.monotony, 3)}>Rises toward 1 the longer a queue waits with nothing running<//>`}
    </div>
    <${Caveats} caveats=${whatIf?.caveats ?? []} />
    <${AdviceCard} whatIf=${whatIf} edit=${edit} session=${session} />
    ${whatIf?.advice && html`<${Alternatives} advice=${whatIf.advice} session=${session} />`}
    ${whatIf?.fidelity && html`<${Policies} whatIf=${whatIf} session=${session} />`}`;
}
