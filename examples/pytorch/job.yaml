# Needs PyTorch in the pool's image, and train.py on its volume.
name: train
tasks: 4
command: [python, train.py]
workdir: /work
retries: 1
timeLimit: 10m
