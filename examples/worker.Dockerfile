# Adds Muster's agent to a worker's image, for a pool with agentInImage: true.
ARG AGENT_IMAGE
ARG WORKER_IMAGE

FROM $AGENT_IMAGE AS agent
USER root
RUN ["/bin/sh", "/app/resources/install-in-image"]

FROM $WORKER_IMAGE
COPY --from=agent /opt/muster-agent /opt/muster-agent
