apiVersion: v1
kind: Namespace
metadata:
  name: copydesk
  labels:
    pod-security.kubernetes.io/enforce: restricted
