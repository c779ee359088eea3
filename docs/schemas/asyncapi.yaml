asyncapi: 3.0.0
info:
  title: Muster's Kafka topics
  version: 0.2.0
  description: >-
    The topics through which programs send jobs to Muster and hear of them. Their names start with kafka.prefix, by
    default muster. Consumers must set isolation.level=read_committed. Later releases may add fields, event types and
    reasons, so a consumer must ignore those that it does not know.
defaultContentType: application/json

channels:
  jobs:
    address: muster.jobs
    description: The settings may name more intake topics. Give a job, its changes and its cancellation the same key.
    messages:
      job: {$ref: '#/components/messages/job'}
      cancellation: {$ref: '#/components/messages/cancellation'}
      change: {$ref: '#/components/messages/change'}
  events:
    address: muster.events
    description: CloudEvents 1.0 in structured JSON, keyed by their subject.
    messages:
      jobEvent: {$ref: '#/components/messages/jobEvent'}
      elementEvent: {$ref: '#/components/messages/elementEvent'}
      workerEvent: {$ref: '#/components/messages/workerEvent'}
      budgetEvent: {$ref: '#/components/messages/budgetEvent'}
      reservationEvent: {$ref: '#/components/messages/reservationEvent'}
  usage:
    address: muster.usage
    description: Keyed by the field key. Keep the record with the highest revision for each key.
    messages:
      usage: {$ref: '#/components/messages/usage'}
  rejected:
    address: muster.rejected
    description: Keyed like the record that was rejected, or else by TOPIC/PARTITION/OFFSET.
    messages:
      rejection: {$ref: '#/components/messages/rejection'}

operations:
  receiveJobs: {action: receive, channel: {$ref: '#/channels/jobs'}}
  sendEvents: {action: send, channel: {$ref: '#/channels/events'}}
  sendUsage: {action: send, channel: {$ref: '#/channels/usage'}}
  sendRejections: {action: send, channel: {$ref: '#/channels/rejected'}}

components:
  messages:
    job:
      summary: A job to run. It may also be YAML, or be wrapped by Schema Registry, Kafka Connect or a CloudEvent.
      headers: {$ref: '#/components/schemas/SenderHeaders'}
      payload: {$ref: job.schema.json}
    cancellation:
      summary: Cancels the job with this id.
      headers: {$ref: '#/components/schemas/SenderHeaders'}
      payload:
        type: object
        required: [cancel]
        additionalProperties: false
        properties:
          cancel: {type: string}
    change:
      summary: Updates, holds, releases, requeues or retries the job with this id.
      headers: {$ref: '#/components/schemas/SenderHeaders'}
      payload:
        type: object
        additionalProperties: false
        properties:
          update: {type: string}
          hold: {type: string}
          release: {type: string}
          requeue: {type: string}
          retry: {type: string}
          priority: {type: integer, description: Only with update or retry.}
          timeLimit: {type: [string, number], description: 'Only with update or retry: a duration, or none.'}
          deadline: {type: [string, number], description: 'Only with update or retry: a time, a duration from now, or none.'}
          arrayLimit: {type: [integer, string], description: 'Only with update or retry of an array: the most elements at once, or none.'}
          requestId: {type: string, description: A job is changed only once under one such name.}
        oneOf: [{required: [update]}, {required: [hold]}, {required: [release]}, {required: [requeue]}, {required: [retry]}]
    jobEvent:
      summary: A job ends with the event succeeded, failed or cancelled. Only retried can follow that.
      contentType: application/cloudevents+json
      headers: {$ref: '#/components/schemas/EventHeaders'}
      payload:
        allOf:
          - $ref: '#/components/schemas/Event'
          - properties:
              type:
                enum: [muster.job.queued, muster.job.started, muster.job.retrying, muster.job.succeeded,
                       muster.job.failed, muster.job.cancelled, muster.job.updated, muster.job.held,
                       muster.job.released, muster.job.requeued, muster.job.retried]
              data: {$ref: '#/components/schemas/JobView'}
    elementEvent:
      summary: The events of a job, for one element of an array. An element that is cancelled before it was created has none.
      contentType: application/cloudevents+json
      headers: {$ref: '#/components/schemas/EventHeaders'}
      payload:
        allOf:
          - $ref: '#/components/schemas/Event'
          - properties:
              type:
                enum: [muster.element.queued, muster.element.started, muster.element.retrying, muster.element.succeeded,
                       muster.element.failed, muster.element.cancelled, muster.element.updated, muster.element.held,
                       muster.element.released, muster.element.requeued, muster.element.retried]
              data: {$ref: '#/components/schemas/JobView'}
    workerEvent:
      summary: Each worker gets the event released, a lost one too.
      contentType: application/cloudevents+json
      headers: {$ref: '#/components/schemas/EventHeaders'}
      payload:
        allOf:
          - $ref: '#/components/schemas/Event'
          - properties:
              type: {enum: [muster.worker.leased, muster.worker.ready, muster.worker.lost, muster.worker.released]}
              data: {$ref: '#/components/schemas/WorkerView'}
    budgetEvent:
      summary: A queue has passed 80% or 100% of its budget, or is below 80% again.
      contentType: application/cloudevents+json
      headers: {$ref: '#/components/schemas/EventHeaders'}
      payload:
        allOf:
          - $ref: '#/components/schemas/Event'
          - properties:
              type: {enum: [muster.budget.warning, muster.budget.spent, muster.budget.ok]}
              data: {$ref: '#/components/schemas/BudgetView'}
    reservationEvent:
      summary: A reservation was made or cancelled, or one of its windows has begun or ended.
      contentType: application/cloudevents+json
      headers: {$ref: '#/components/schemas/EventHeaders'}
      payload:
        allOf:
          - $ref: '#/components/schemas/Event'
          - properties:
              type: {enum: [muster.reservation.created, muster.reservation.started, muster.reservation.ended,
                            muster.reservation.cancelled]}
              data: {$ref: '#/components/schemas/ReservationView'}
    usage:
      summary: All that one account has used in one hour.
      payload: {$ref: '#/components/schemas/UsageRecord'}
    rejection:
      summary: A record of an intake topic that could not be accepted. It never holds that record's value.
      payload: {$ref: '#/components/schemas/Rejection'}

  schemas:
    SenderHeaders:
      type: object
      properties:
        muster-user: {type: string, description: 'Names the user, unverified.', default: kafka}
    EventHeaders:
      type: object
      required: [content-type]
      properties:
        content-type: {type: string, const: application/cloudevents+json; charset=UTF-8}
    Event:
      type: object
      required: [specversion, id, source, type, subject, time, datacontenttype, data]
      properties:
        specversion: {type: string, const: '1.0'}
        id: {type: string}
        source: {type: string, description: A slash and kafka.prefix.}
        type: {type: string}
        subject: {type: string, description: 'The id of the job or worker, the name of the queue, or reservation/ID.'}
        time: {type: string, format: date-time}
        datacontenttype: {type: string, const: application/json}
        data: {type: object}
    JobView:
      type: object
      required: [id, state, reason, message, user, spec, submittedAt, attempts, busySeconds, busyCost]
      properties:
        id: {type: string}
        state: {type: string, enum: [QUEUED, RUNNING, SUCCEEDED, FAILED, CANCELLED]}
        reason: {type: string, description: A code for the detail of the state.}
        message: {type: string}
        exitCode: {type: [integer, 'null']}
        failedRank: {type: [integer, 'null']}
        user: {type: string}
        spec:
          description: The job with its defaults filled in, and each value of env left empty.
          allOf: [{$ref: job.schema.json}]
        submittedAt: {type: string, format: date-time}
        startedAt: {type: [string, 'null'], format: date-time, description: The start of the first attempt.}
        endedAt: {type: [string, 'null'], format: date-time}
        attempts: {type: array, items: {$ref: '#/components/schemas/AttemptView'}}
        busySeconds: {type: number, description: The worker-seconds that its attempts held.}
        busyCost: {type: number}
        expectedStartAt: {type: string, format: date-time, description: Only HTTP gives it.}
        dueAt: {type: string, format: date-time, description: 'Its deadline, as a time.'}
        usage: {$ref: '#/components/schemas/ResourceUsage'}
        cheaperShape: {$ref: '#/components/schemas/CheaperShape'}
        changes:
          type: array
          items: {$ref: '#/components/schemas/JobChange'}
          description: The latest 20 changes by users, oldest first. In the event of a change, it is the last.
        waitingFrom: {type: string, format: date-time, description: 'Set if a hold, startAfter or a retry has put off its wait.'}
        archived: {type: boolean, description: 'Set over HTTP for a job from the history, and never in an event.'}
        array: {$ref: '#/components/schemas/ArrayView'}
        element: {$ref: '#/components/schemas/ArrayElement'}
    ArrayView:
      type: object
      description: How many of an array's elements are in each state. The five counts add up to size.
      required: [size, queued, running, succeeded, failed, cancelled]
      properties:
        size: {type: integer}
        queued: {type: integer}
        running: {type: integer}
        succeeded: {type: integer}
        failed: {type: integer}
        cancelled: {type: integer}
        failedIndexes: {type: string, description: 'Those of the first 1,000 that failed.', examples: ['7,12-15']}
    ArrayElement:
      type: object
      description: Set if the job is an element of an array.
      required: [array, index]
      properties:
        array: {type: string, description: The id of the array.}
        index: {type: integer}
    JobChange:
      type: object
      required: [action, at, user]
      properties:
        action: {type: string, enum: [UPDATE, HOLD, RELEASE, RETRY, REQUEUE]}
        at: {type: string, format: date-time}
        user: {type: string}
        set: {$ref: '#/components/schemas/JobUpdate'}
        requestId: {type: string}
    JobUpdate:
      type: object
      properties:
        priority: {type: integer}
        timeLimit: {type: string, examples: [2h, none]}
        deadline: {type: string, examples: ['2027-01-04T18:00:00Z', none]}
        arrayLimit: {type: string, examples: ['8', none]}
    ResourceUsage:
      type: object
      description: Times are added up over ranks and attempts. A peak is that of the largest task.
      required: [cpuSeconds, peakMemoryBytes]
      properties:
        cpuSeconds: {type: number}
        peakMemoryBytes: {type: integer, description: It is 0 if the tasks were too brief to be sampled.}
        gpuSeconds: {type: number, description: The time for which GPUs were busy.}
        peakGpuMemoryBytes: {type: integer}
    CheaperShape:
      type: object
      description: A shape that would have been large enough for what a job used.
      required: [name, resources, pricePerHour, saving]
      properties:
        name: {type: string}
        resources: {$ref: '#/components/schemas/Resources'}
        pricePerHour: {type: number}
        saving: {type: number, description: How much lower busyCost would have been at the same run time.}
    Resources:
      type: object
      properties:
        cpu: {type: number}
        memory: {type: string, examples: [32Gi]}
        gpu: {type: integer}
        gpuType: {type: string}
    AttemptView:
      type: object
      required: [number, pool, workers, startedAt]
      properties:
        number: {type: integer, minimum: 1}
        pool: {type: string}
        workers: {type: array, items: {type: string}, description: By rank.}
        startedAt: {type: string, format: date-time}
        endedAt: {type: [string, 'null'], format: date-time}
        reason: {type: [string, 'null']}
        message: {type: [string, 'null']}
        exitCode: {type: [integer, 'null']}
        failedRank: {type: [integer, 'null']}
        routedBecause: {type: string, description: Why its route chose this pool.}
        tasks: {type: integer, description: 'Its width, which for an elastic job may be less than the tasks of the job.'}
        shape: {type: string}
        resources: {$ref: '#/components/schemas/Resources'}
        usage: {$ref: '#/components/schemas/ResourceUsage'}
        usageByRank: {type: array, items: {type: [object, 'null']}, description: Only HTTP gives it.}
        hosts: {type: array, items: {type: string}, description: The addresses of its tasks by rank. Only HTTP gives it.}
        copy: {type: integer, description: 'Its number, if it is a speculative copy or a replica.'}
        won: {type: boolean, description: Present if it is a copy whose result is the job's.}
        replica:
          type: object
          description: Present if the job has replicas.
          required: [machine]
          properties:
            machine: {type: string}
            digest: {type: string, description: That of its stored outputs.}
            verdict: {type: string, description: 'AGREED, OUTVOTED, DIFFERED or UNCHECKED, once the job has been decided.'}
    WorkerView:
      type: object
      required: [id, pool, state, waiting, reason, message, pricePerHour, leasedAt]
      properties:
        id: {type: string}
        pool: {type: string}
        state: {type: string, enum: [LEASING, READY, RELEASING]}
        running: {type: [string, 'null'], description: The id of the job that holds it.}
        waiting: {type: integer, description: The tasks in its queue.}
        reason: {type: string, description: 'A code for why it was leased or, once it is releasing, why it goes.'}
        message: {type: string}
        address: {type: [string, 'null']}
        pricePerHour: {type: number}
        leasedAt: {type: string, format: date-time}
        readyAt: {type: [string, 'null'], format: date-time}
        goneAt: {type: [string, 'null'], format: date-time, description: Set only in the event that ends its lease.}
        image: {type: string, description: If it is not the pool's own.}
        queue: {type: string, description: The only queue that it serves.}
        machine: {type: string, description: The name under which it joined.}
        agentLevel: {type: integer, description: The feature level of its agent.}
        shape: {type: string}
        resources: {$ref: '#/components/schemas/Resources'}
        mounts: {type: array, items: {type: string}, description: The volumes of the pool that it has.}
    BudgetView:
      type: object
      required: [queue, month, currency, budget, spent, level, holdsJobs]
      properties:
        queue: {type: string}
        month: {type: string, pattern: '^[0-9]{4}-[0-9]{2}$'}
        currency: {type: string}
        budget: {type: number}
        spent: {type: number}
        level: {type: string, enum: [OK, WARNING, SPENT]}
        holdsJobs: {type: boolean, description: Whether its jobs that have not started must wait.}
        countsIdle: {type: boolean, description: Whether spent includes the queue's share of idle time and overhead. It is absent if not.}
        forecast: {type: object, description: The forecast for the month. Only HTTP gives it.}
    ReservationView:
      type: object
      required: [id, state, pool, maintenance, mounts, workers, from, for, startsAt, endsAt, readyWorkers, usedWorkers,
                 maxCostPerWindow, currency, user, createdAt]
      properties:
        id: {type: string}
        state: {type: string, enum: [PENDING, ACTIVE, ENDED, CANCELLED]}
        pool: {type: string}
        queue: {type: [string, 'null'], description: Null for maintenance.}
        maintenance: {type: boolean}
        shape: {type: [string, 'null']}
        image: {type: [string, 'null']}
        mounts: {type: array, items: {type: string}}
        workers: {type: integer}
        from: {type: string, format: date-time, description: When its first window begins.}
        for: {type: string}
        every: {type: [string, 'null']}
        until: {type: [string, 'null'], format: date-time}
        startsAt: {type: string, format: date-time, description: 'Of the present or next window, or else of the last.'}
        endsAt: {type: string, format: date-time}
        readyWorkers: {type: integer}
        usedWorkers: {type: integer}
        problem: {type: [string, 'null'], description: Why it cannot be kept in full at present.}
        maxCostPerWindow: {type: number}
        maxCost: {type: [number, 'null'], description: Null if it repeats without end.}
        currency: {type: string}
        user: {type: string}
        createdAt: {type: string, format: date-time}
        cancelledAt: {type: [string, 'null'], format: date-time}
        cancelledBy: {type: [string, 'null']}
    UsageRecord:
      type: object
      required: [key, revision, hour, kind, pool, labels, seconds, overheadSeconds, topUpSeconds, pricePerHour, currency, cost]
      properties:
        key: {type: string}
        revision: {type: integer}
        hour: {type: string, format: date-time, description: 'Its start, in UTC.'}
        kind:
          type: string
          enum: [lease, busy]
          description: Lease records add up to the bill. Busy records say which part of it jobs held.
        pool: {type: string}
        queue: {type: [string, 'null']}
        user: {type: [string, 'null']}
        labels: {type: object, additionalProperties: {type: string}}
        seconds: {type: number}
        overheadSeconds: {type: number, description: The part of a lease that went on starting and stopping.}
        unscheduledSeconds: {type: number, description: 'The part of the overhead without a machine, which costs nothing. Absent if 0.'}
        unusedReservationSeconds: {type: number, description: 'Idle time of workers that the account had reserved. Absent if 0.'}
        topUpSeconds: {type: number, description: 'Billed beyond a lease, to reach the minimum of the pool.'}
        pricePerHour: {type: number}
        currency: {type: string}
        cost: {type: number}
        shape: {type: string, description: Only in a pool that lists shapes.}
    Rejection:
      type: object
      required: [topic, partition, offset, reason, message]
      properties:
        topic: {type: string}
        partition: {type: integer}
        offset: {type: integer}
        key: {type: [string, 'null']}
        reason: {type: string, examples: [MALFORMED, UNKNOWN_FIELD, ID_CONFLICT, UNKNOWN_JOB, WRONG_TOPIC]}
        message: {type: string}
        id: {type: [string, 'null'], description: 'The id of the job, if it could be read.'}
        labels: {type: [object, 'null'], additionalProperties: {type: string}}
