"""What every step needs from the machine: compiled kernels, workers, memory and files."""
