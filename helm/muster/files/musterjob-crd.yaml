apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: musterjobs.muster.io
  annotations:
    # Deleting the definition would delete every MusterJob, and so cancel its job.
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: muster.io
  names: {kind: MusterJob, plural: musterjobs, singular: musterjob, shortNames: [mjob]}
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: State, type: string, jsonPath: .status.state}
        - {name: Reason, type: string, jsonPath: .status.reason}
        - {name: Cost, type: string, jsonPath: .status.cost}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Job, type: string, jsonPath: .status.id, priority: 1}
        - {name: Queue, type: string, jsonPath: .status.queue, priority: 1}
        - {name: Message, type: string, jsonPath: .status.message, priority: 1}
      schema:
        openAPIV3Schema:
          description: A job for Muster. Creating it submits the job, and deleting it cancels the job.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            status:
              type: object
              required: [state, reason]
              properties:
                state:
                  description: The job's state, or PENDING, REFUSED or UNKNOWN while there is no job.
                  type: string
                  enum: [PENDING, QUEUED, RUNNING, SUCCEEDED, FAILED, CANCELLED, REFUSED, UNKNOWN]
                reason: {description: A code that refines the state., type: string}
                message: {description: The reason as a sentence., type: string}
                id: {description: "The job's id, for the muster command.", type: string}
                queue: {description: The team that pays., type: string}
                attempts: {description: How often the gang has started., type: integer}
                exitCode: {description: "The exit code, once the job has ended by itself.", type: integer}
                cost: {description: "What the job's attempts have cost so far, as a decimal number.", type: string}
                currency: {type: string}
                startedAt: {type: string, format: date-time}
                endedAt: {type: string, format: date-time}
                array:
                  description: How many of an array's elements are in each state.
                  type: object
                  properties:
                    size: {type: integer}
                    queued: {type: integer}
                    running: {type: integer}
                    succeeded: {type: integer}
                    failed: {type: integer}
                    cancelled: {type: integer}
                    failedIndexes: {type: string}
                warnings: {description: How ambiguous values of the spec were read., type: array, items: {type: string}}
                conditions:
                  description: Complete once the job has succeeded, or Failed after any other end.
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {type: string}
                      status: {type: string}
                      reason: {type: string}
                      message: {type: string}
                      lastTransitionTime: {type: string, format: date-time}
            # The rest of this file is generated from docs/schemas/job.schema.json by MusterJobDefinitionTest.
            spec:
              description: "A gang of tasks that start together, one on each worker. The service checks more than this schema can: sizes, and the settings of the job's pool and queue."
              type: object
              required:
                - command
              x-kubernetes-preserve-unknown-fields: true
              properties:
                id:
                  description: "With an id, creating the resource again does not run the job again. Generated if left out."
                  x-kubernetes-int-or-string: true
                name:
                  description: Shared by jobs that are alike.
                  type: string
                tasks:
                  description: The gang's width.
                  type: integer
                  minimum: 1
                command:
                  description: "A list is run as is. A string is run by /bin/sh -c, or by the interpreter on its #! line."
                  x-kubernetes-preserve-unknown-fields: true
                  items:
                    type: string
                mpi:
                  description: "Runs the command on rank 0 alone, for mpirun."
                  type: boolean
                env:
                  description: "Variables for the tasks. They are stored as typed, so they are not for secrets."
                  type: object
                  additionalProperties:
                    type: string
                unset:
                  description: Names of variables that the tasks must not have.
                  x-kubernetes-preserve-unknown-fields: true
                  items:
                    type: string
                secrets:
                  description: "Names of its queue's secrets, which the tasks get as variables."
                  type: array
                  items:
                    type: string
                sealedEnv:
                  description: "Refused in a resource, which has no user of Muster's. Use secrets."
                  type: string
                apiToken:
                  description: "Refused in a resource, which has no user of Muster's."
                  type: boolean
                workdir:
                  description: "A path on the worker. By default, a fresh scratch folder."
                  type: string
                pool:
                  description: The pool or route where it runs.
                  x-kubernetes-int-or-string: true
                queue:
                  description: "One of the namespace's queues. By default, the first."
                  x-kubernetes-int-or-string: true
                image:
                  description: "Its own image, on a Kubernetes pool that allows one."
                  type: string
                timeLimit:
                  description: For each attempt.
                  x-kubernetes-preserve-unknown-fields: true
                gracePeriod:
                  description: From the stop signal to SIGKILL.
                  x-kubernetes-preserve-unknown-fields: true
                retries:
                  description: Further attempts after a task fails or times out.
                  type: integer
                  minimum: 0
                  maximum: 999
                maxAttempts:
                  description: "Attempts of all causes. By default 10, or retries + 1 if that is more."
                  type: integer
                  minimum: 1
                  maximum: 1000
                labels:
                  description: Free text by key.
                  type: object
                  additionalProperties:
                    type: string
                estimate:
                  description: "How long it should run. By default, its timeLimit."
                  x-kubernetes-preserve-unknown-fields: true
                priority:
                  description: Higher goes first. It needs a backfill pool.
                  type: integer
                  minimum: -1000000
                  maximum: 1000000
                preemptible:
                  description: A more urgent job may stop it. It needs a backfill pool.
                  type: boolean
                deadline:
                  description: "When it should have ended: a time with its offset, or a duration from submission. It needs a backfill pool."
                  x-kubernetes-preserve-unknown-fields: true
                after:
                  description: Names of MusterJobs in this namespace that must succeed first.
                  x-kubernetes-preserve-unknown-fields: true
                  items:
                    x-kubernetes-int-or-string: true
                afterAny:
                  description: Names of MusterJobs in this namespace that must end first.
                  x-kubernetes-preserve-unknown-fields: true
                  items:
                    x-kubernetes-int-or-string: true
                resources:
                  description: What each task needs.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    cpu:
                      x-kubernetes-preserve-unknown-fields: true
                    memory:
                      x-kubernetes-preserve-unknown-fields: true
                    gpu:
                      x-kubernetes-int-or-string: true
                    gpuType:
                      x-kubernetes-int-or-string: true
                minTasks:
                  description: The gang may run on as few workers as this. It needs a backfill pool.
                  type: integer
                  minimum: 1
                processesPerTask:
                  description: "MPI's slots and torchrun's count. By default, the task's GPUs, or 1."
                  type: integer
                  minimum: 1
                  maximum: 4096
                mounts:
                  description: Names of the pool's volumes.
                  x-kubernetes-preserve-unknown-fields: true
                  items:
                    x-kubernetes-int-or-string: true
                endsWith:
                  description: "With rank0, the gang ends when rank 0 exits, with its code."
                  type: string
                  enum:
                    - all
                    - rank0
                silenceLimit:
                  description: An attempt fails if no rank prints for this long.
                  x-kubernetes-preserve-unknown-fields: true
                stopSignal:
                  description: The signal that stops a task.
                  type: string
                warnBefore:
                  description: How long before the timeLimit each task gets warnSignal.
                  x-kubernetes-preserve-unknown-fields: true
                warnSignal:
                  description: The signal of that warning.
                  type: string
                signalTo:
                  description: Which of a task's processes get stopSignal and warnSignal.
                  type: string
                  enum:
                    - command
                    - all
                upload:
                  description: "The digest of an uploaded folder, in a copy of which each task starts."
                  type: string
                outputs:
                  description: The paths to keep from each task's folder.
                  x-kubernetes-preserve-unknown-fields: true
                  items:
                    type: string
                inputs:
                  description: "Names from after or afterAny, whose outputs each task starts with."
                  x-kubernetes-preserve-unknown-fields: true
                  items:
                    x-kubernetes-int-or-string: true
                checkpoint:
                  description: Carries MUSTER_CHECKPOINT_DIR from one attempt to the next.
                  type: boolean
                array:
                  description: "Runs the job once for each index, or for each set of parameters."
                  x-kubernetes-preserve-unknown-fields: true
                  items:
                    x-kubernetes-preserve-unknown-fields: true
                    additionalProperties:
                      type: string
                  properties:
                    parameters:
                      description: "For each element, the variables that it gets."
                      type: array
                      items:
                        type: object
                        additionalProperties:
                          type: string
                    limit:
                      description: The most elements that run at once.
                      type: integer
                      minimum: 1
                speculate:
                  description: "The share of worker time that copies of the array's slow elements may add, such as 10%."
                  type: string
                hold:
                  description: The job waits until someone releases it.
                  type: boolean
                reservation:
                  description: The advance reservation within which the job starts.
                  x-kubernetes-int-or-string: true
                replicas:
                  description: "Runs the job on this many different joined machines, and compares their outputs."
                  type: integer
                  minimum: 2
                  maximum: 20
                quorum:
                  description: "How many replicas must agree. By default, a majority."
                  type: integer
                  minimum: 2
                  maximum: 20
                maxReplicas:
                  description: "The job fails once this many replicas have not agreed. By default, 3 more than replicas."
                  type: integer
                  minimum: 2
                  maximum: 20
                adaptive:
                  description: "Lets a proven machine run the job alone, with only spot checks."
                  type: boolean
                startAfter:
                  description: "When it may start: a time with its offset, or a duration from submission."
                  x-kubernetes-preserve-unknown-fields: true
              x-kubernetes-validations:
                - rule: self == oldSelf
                  message: "cannot be edited; use muster update, hold or release on the job, or replace the resource to run a new job"
