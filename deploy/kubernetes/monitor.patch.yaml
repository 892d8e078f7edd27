apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-service
spec:
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8041"
    spec:
      containers:
        - name: copydesk
          ports:
            - {name: monitor, containerPort: 8041}
          startupProbe:
            httpGet: {path: /livez, port: monitor}
            periodSeconds: 2
            timeoutSeconds: 10
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /healthz, port: monitor}
            timeoutSeconds: 10
          livenessProbe:
            httpGet: {path: /livez, port: monitor}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
