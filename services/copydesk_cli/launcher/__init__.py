"""Starting and stopping nats-server and the services."""
