"""Starting and stopping nats-server and the services. Begin with `stack.attach`."""
