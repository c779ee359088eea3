interface Parts {
  cost: number;
  busy: number;
  idle: number;
  overhead: number;
  reserved: number;
}
interface Forecast {
  amount: number;
  perDay: number;
  days: number;
  method: string;
  spentOn?: string;
}
interface Budget {
  queue: string;
  month: string;
  budget: number;
  spent: number;
  level: string;
  holdsJobs: boolean;
  countsIdle?: boolean;
  forecast?: Forecast;
}
interface Losses {
  idle: number;
  overhead: number;
  failed: number;
  preempted: number;
  unused: number;
}
interface PoolCost {
  pool: string;
  busy: number;
  idle: number;
  overhead: number;
}
interface JobCostList {
  from: string;
  to: string;
  count: number;
  cost: number;
  pools?: PoolCost[];
  items: {
    id: string;
    name?: string;
    submittedAt: string;
    queue: string;
    user: string;
    tasks: number;
    state: string;
    cost: number;
  }[];
}
interface CostBreakdown {
  by: string;
  names: number;
  isOpen: boolean;
  shares: { name?: string; note?: string; filter?: Record<string, string>; parts: Parts; changePercent?: number }[];
}
interface CostData {
  dates: string;
  today: number;
  thisMonth: number;
  forecast?: Forecast;
  ratePerHour: number;
  leasedWorkers: number;
  unscheduledWorkers: number;
  unscheduledSeconds: number;
  total: Parts;
  previous?: {
    from: string;
    to: string;
    cost: number;
    comparedUntil: string;
    comparedCost: number;
    changePercent?: number;
  };
  losses: Losses;
  step: string;
  steps: { from: string; to: string; parts: Parts }[];
  breakdowns: CostBreakdown[];
  dearest: JobCostList;
  budgets: Budget[];
}
/** The period's amounts, as they are shown. */
interface ShownCosts extends Omit<Parts, "reserved">, Losses {
  digits: number;
  format: (amount: number) => string;
}
interface CostProps {
  data: CostData;
  shown: ShownCosts;
  session: Session;
}
