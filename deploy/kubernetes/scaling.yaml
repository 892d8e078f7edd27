# Checkers follow the longest of their queues. Add two triggers for each checker domain of your own.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: checker
spec:
  scaleTargetRef:
    name: checker
  pollingInterval: 10
  # Never 0: it is a checker that creates the consumers that the triggers read.
  minReplicaCount: 1
  # More only helps while COPYDESK_MAX_OPEN_HOLDS lets their slots call the model.
  maxReplicaCount: 8
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # A checker that is stopped in mid-call wastes that call.
        scaleDown:
          stabilizationWindowSeconds: 600
  # The lag counts waiting and open tasks, so the threshold is a checker's COPYDESK_SLOTS.
  triggers:
    - type: nats-jetstream
      name: facts
      metadata:
        natsServerMonitoringEndpoint: nats.copydesk.svc:8222
        account: COPYDESK
        stream: COPYDESK_TASKS
        consumer: checker-facts
        lagThreshold: "4"
    - type: nats-jetstream
      name: grammar
      metadata:
        natsServerMonitoringEndpoint: nats.copydesk.svc:8222
        account: COPYDESK
        stream: COPYDESK_TASKS
        consumer: checker-grammar
        lagThreshold: "4"
    - type: nats-jetstream
      name: seo
      metadata:
        natsServerMonitoringEndpoint: nats.copydesk.svc:8222
        account: COPYDESK
        stream: COPYDESK_TASKS
        consumer: checker-seo
        lagThreshold: "4"
    - type: nats-jetstream
      name: style
      metadata:
        natsServerMonitoringEndpoint: nats.copydesk.svc:8222
        account: COPYDESK
        stream: COPYDESK_TASKS
        consumer: checker-style
        lagThreshold: "4"
    - type: nats-jetstream
      name: urgent-facts
      metadata:
        natsServerMonitoringEndpoint: nats.copydesk.svc:8222
        account: COPYDESK
        stream: COPYDESK_TASKS
        consumer: urgent-checker-facts
        lagThreshold: "4"
    - type: nats-jetstream
      name: urgent-grammar
      metadata:
        natsServerMonitoringEndpoint: nats.copydesk.svc:8222
        account: COPYDESK
        stream: COPYDESK_TASKS
        consumer: urgent-checker-grammar
        lagThreshold: "4"
    - type: nats-jetstream
      name: urgent-seo
      metadata:
        natsServerMonitoringEndpoint: nats.copydesk.svc:8222
        account: COPYDESK
        stream: COPYDESK_TASKS
        consumer: urgent-checker-seo
        lagThreshold: "4"
    - type: nats-jetstream
      name: urgent-style
      metadata:
        natsServerMonitoringEndpoint: nats.copydesk.svc:8222
        account: COPYDESK
        stream: COPYDESK_TASKS
        consumer: urgent-checker-style
        lagThreshold: "4"
