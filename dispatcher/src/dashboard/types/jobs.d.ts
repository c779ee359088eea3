type JobArray = string | { parameters: Record<string, string>[]; limit?: number };
type Tally = Record<"size" | "queued" | "running" | "succeeded" | "failed" | "cancelled", number>;

interface Job {
  id: string;
  state: string;
  reason: string;
  message: string;
  user: string;
  archived?: boolean;
  spec: {
    name?: string;
    tasks: number;
    command: string | string[];
    pool: string;
    queue: string;
    timeLimit?: string;
    image?: string;
    estimate?: string;
    priority?: number;
    preemptible?: boolean;
    after?: string[];
    afterAny?: string[];
    unset?: string[];
    resources?: Resources;
    minTasks?: number;
    processesPerTask?: number;
    mounts?: string[];
    upload?: string;
    inputs?: string[];
    outputs?: string[];
    checkpoint?: boolean;
    sealedEnv?: string;
    apiToken?: boolean;
    endsWith?: string;
    silenceLimit?: string;
    stopSignal?: string;
    warnBefore?: string;
    warnSignal?: string;
    signalTo?: string;
    hold?: boolean;
    startAfter?: string;
    reservation?: string;
    replicas?: number;
    quorum?: number;
    maxReplicas?: number;
    adaptive?: boolean;
    array?: JobArray;
    speculate?: string;
    labels: Record<string, string>;
  };
  submittedAt: string;
  waitingFrom?: string;
  changes?: { action: string; at: string; user: string; set?: Record<string, string | number> }[];
  expectedStartAt?: string;
  dueAt?: string;
  startedAt: string | null;
  endedAt: string | null;
  attempts: Attempt[];
  busySeconds: number;
  busyCost: number;
  array?: Tally;
  element?: { array: string; index: number };
  usage?: Usage;
  cheaperShape?: { name: string; resources: Resources; saving: number };
}
interface Attempt {
  number: number;
  pool: string;
  routedBecause?: string;
  workers: string[];
  startedAt: string;
  endedAt: string | null;
  message: string | null;
  tasks: number;
  shape?: string;
  usage?: Usage;
  replica?: { machine: string; digest?: string; verdict?: string };
  usageByRank?: (Usage | null)[];
  copy?: number;
  won?: boolean;
}
interface Usage {
  cpuSeconds: number;
  peakMemoryBytes: number;
  gpuSeconds?: number;
  peakGpuMemoryBytes?: number;
}

interface JobList {
  items: Job[];
  next: string | null;
}
interface SavedFolder {
  job: string;
  index?: number;
  attempt: number;
  rank: number;
  width: number;
  digest: string;
  bytes: number;
  files: number;
}
interface SavedFolderPage {
  queue: string;
  items: SavedFolder[];
  next: string | null;
}

interface JobAction {
  label: string;
  done: string;
  /** The route that does it to many jobs. */
  route: string;
  suits(job: Job): boolean;
  isGrave?: boolean;
  style?: string;
}
interface JobSelection {
  /** The jobs on the page that the user may change. */
  offered: Job[];
  chosen: Job[];
  choose(jobs: Job[]): void;
}
interface BulkResult {
  items: Job[];
  refused: { id: string; detail: string }[];
  dependants?: string[];
  dependantsLeft?: { id: string; detail: string }[];
}

/** What each part of a job's page is given. `path` is the job's in the API. */
interface JobProps {
  job: Job;
  path: string;
  session: Session;
}
