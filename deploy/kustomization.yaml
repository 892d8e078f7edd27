# kubectl apply -k deploy, once the two secrets that docs/reference/operations.md describes exist.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# The name is also in nats/cluster.conf, kubernetes/scaling.yaml, the URL below and the certificate.
namespace: copydesk

resources:
  - kubernetes/namespace.yaml
  - kubernetes/nats.yaml
  - kubernetes/network.yaml
  - kubernetes/services.yaml
  - kubernetes/scaling.yaml

patches:
  - path: kubernetes/pod.patch.yaml
    target: {kind: Deployment}
  - path: kubernetes/monitor.patch.yaml
    target: {kind: Deployment, labelSelector: copydesk/kind=service}

# Set newName to where you pushed the image.
images:
  - {name: copydesk, newName: copydesk, newTag: 0.2.0}

configMapGenerator:
  - name: nats
    files: [nats/cluster.conf, nats/users.conf]
  - name: copydesk
    literals:
      - COPYDESK_NATS_URL=tls://nats-0.nats.copydesk.svc:4222,tls://nats-1.nats.copydesk.svc:4222,tls://nats-2.nats.copydesk.svc:4222
      - COPYDESK_NATS_CA=/tls/ca.crt
      - COPYDESK_NATS_REPLICAS=3
      - COPYDESK_MONITOR_HOST=0.0.0.0
      - COPYDESK_MONITOR_PORT=8041
      - COPYDESK_RUN_BUDGET_USD=10
      - COPYDESK_DAILY_BUDGET_USD=100
      - COPYDESK_MAX_OPEN_HOLDS=32
      - COPYDESK_SHUTDOWN_GRACE_S=120
