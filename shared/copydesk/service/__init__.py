"""What every service is built from: work queues, task leases, health checks and telemetry."""
