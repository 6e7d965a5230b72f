"""The painter in 8-bit integers, for x86 CPUs."""
