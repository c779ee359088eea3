interface Dot {
  kind: string;
  shade: string;
  label: string;
  x: number;
  y: number;
}
interface Measure {
  label: string;
  format(value: number): string;
  steps?: number[];
}

type Measures = Record<
  | "jobs"
  | "meanWaitSeconds"
  | "maxWaitSeconds"
  | "meanResponseSeconds"
  | "p99ResponseSeconds"
  | "meanSlowdown"
  | "leaseSeconds"
  | "busySeconds"
  | "missedDeadlines"
  | "idleness"
  | "waste"
  | "shareViolation"
  | "cost",
  number
> & { monotony?: number };
interface Result extends Measures {
  policy: string;
  cpe: number;
  responseGainPercent: number;
  leaseGainPercent: number;
  shapes?: Record<string, Measures>;
}
interface Outcome extends Measures {
  settings: { policy: string } & Record<string, string>;
  costPerMonth: number;
  meetsGoal: boolean;
}
interface SettingChange {
  setting: string;
  from: string;
  to: string;
}
interface AdviceCheck {
  present: Outcome;
  chosen: Outcome;
  savingPerMonth: number;
  changes: SettingChange[];
}
interface Advice {
  kind: "CHEAPER" | "FASTER" | "NOT_CONFIRMED" | "KEEP";
  runs: number;
  allowedWaitSeconds: number;
  rows: Outcome[];
  present: number;
  chosen: number;
  check: AdviceCheck | null;
}
type Fidelity = Record<
  "jobs" | "replayedResponseSeconds" | "measuredResponseSeconds" | "replayedCost" | "measuredCost",
  number
>;
interface WhatIf {
  madeAt: string;
  spanSeconds: number;
  policies: Result[];
  fidelity: Fidelity | null;
  advice: Advice | null;
  whyNoAdvice: string | null;
  caveats: string[];
}
interface SettingsEdit {
  poolsSection: string | null;
  helmValues: string;
  flags: string[];
}

interface EfficiencyData {
  measures: Measures;
  whatIf: WhatIf | null;
  edit: SettingsEdit | null;
}
