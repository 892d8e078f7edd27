"""What every service is built from: its application, work queues, task leases, health checks and telemetry."""
