# muster submit examples/hello.yaml
name: hello
tasks: 4
command: echo "rank $MUSTER_RANK of $MUSTER_SIZE on $MUSTER_WORKER"
timeLimit: 1m
labels: {project: examples}
