# TLS between the services and NATS:
#   sh deploy/make-certificates.sh deploy/tls
#   docker compose -f docker-compose.yml -f deploy/compose.tls.yml up --detach --wait
x-client: &client
  volumes: ["./deploy/tls/ca.crt:/tls/ca.crt:ro"]
  environment:
    COPYDESK_NATS_URL: tls://nats:4222
    COPYDESK_NATS_CA: /tls/ca.crt

services:
  nats:
    command: [nats-server, --config, /etc/nats/tls.conf]
    volumes: ["./deploy/tls:/tls:ro"]
  orchestrator: *client
  budget: *client
  librarian: *client
  editor: *client
  checker: *client
  gateway: *client
  cli: *client
