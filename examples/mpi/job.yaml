# Needs Open MPI in the pool's image, and the program on its volume: mpicc -o /work/pi pi.c
name: pi
tasks: 4
mpi: true
command: [mpirun, ./pi]
workdir: /work
retries: 1
timeLimit: 5m
