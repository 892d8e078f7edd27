# NATS's monitoring port has no password, and the librarian fetches pages that strangers name.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nats
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: nats}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 4222}]
    - ports: [{port: 6222}]
      from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: nats}
    - ports: [{port: 8222}]
      from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: keda}
