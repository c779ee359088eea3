interface Shape {
  name: string;
  resources: Resources;
  pricePerHour: number;
  maxWorkers: number;
  workers: number;
}
interface Lane {
  worker: {
    id: string;
    shape?: string;
    state: "LEASING" | "READY" | "RELEASING";
    running: string | null;
    waiting: number;
    message: string;
  };
  tasks: { job: string; name: string | null; arrival: number; rank: number | null }[];
}
interface WaitingJob {
  id: string;
  queue: string;
  user: string;
  minTasks: number;
  tasks: number;
  submittedAt: string;
  message: string;
  elements: number | null;
}
interface Machine {
  name: string;
  pool: string;
  workers: string[];
  failures: number;
  restsUntil: string | null;
  reputation?: Record<"agreed" | "outvoted" | "streak" | "checkRate", number>;
}
interface Reservation {
  id: string;
  state: "PENDING" | "ACTIVE" | "ENDED" | "CANCELLED";
  queue: string | null;
  user: string;
  shape: string | null;
  workers: number;
  readyWorkers: number;
  usedWorkers: number;
  every: string | null;
  startsAt: string;
  endsAt: string;
  problem: string | null;
  maxCostPerWindow: number;
}
interface PoolData {
  pool: Record<
    | "maxWorkers"
    | "alfThreshold"
    | "pricePerHour"
    | "leasingWorkers"
    | "readyWorkers"
    | "queuedJobs"
    | "runningJobs"
    | "averageLoadFactor",
    number
  > & {
    name: string;
    provider: string;
    policy: string;
    leaseFailure: string | null;
    providerFailure?: string;
    options?: Record<string, string>;
    drained: boolean;
    shapes?: Shape[];
    machine?: Resources;
  };
  waiting: { jobs: WaitingJob[]; hasMore: boolean };
  reservations: Reservation[];
  lanes: Lane[];
  workers: number;
  history: { at: number; leased: number; busy: number; loadFactor: number }[];
}
