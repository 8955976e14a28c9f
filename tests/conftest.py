import signal

from hypothesis import HealthCheck, settings

# Seeded, so that a failure repeats; no deadline, since a first example may wait for the compiler.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

# A shell's background job inherits an ignored Ctrl-C, and would pass that on to the programs that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
