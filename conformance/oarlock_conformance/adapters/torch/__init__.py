"""torch as a backend, on the CPU or on a device."""
