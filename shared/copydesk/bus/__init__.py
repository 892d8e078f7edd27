"""Subjects, streams, stores and the worker loop, on NATS JetStream."""
