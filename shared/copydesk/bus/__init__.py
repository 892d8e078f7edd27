"""The connection to NATS JetStream: subjects, streams, key-value entries and blobs."""
