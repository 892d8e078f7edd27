# What differs between the services. pod.patch.yaml and monitor.patch.yaml add what they share.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: orchestrator
  labels: {copydesk/kind: service}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: orchestrator}
  template:
    metadata:
      labels: {app.kubernetes.io/name: orchestrator}
    spec:
      containers:
        - name: copydesk
          args: [serve, orchestrator]
          resources:
            requests: {cpu: 100m, memory: 192Mi}
            limits: {memory: 1Gi}
          env:
            - {name: COPYDESK_NATS_USER, value: orchestrator}
            - name: COPYDESK_NATS_PASSWORD
              valueFrom:
                secretKeyRef: {name: copydesk, key: COPYDESK_ORCHESTRATOR_PASSWORD}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: budget
  labels: {copydesk/kind: service}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: budget}
  template:
    metadata:
      labels: {app.kubernetes.io/name: budget}
    spec:
      containers:
        - name: copydesk
          args: [serve, budget]
          resources:
            requests: {cpu: 50m, memory: 128Mi}
            limits: {memory: 512Mi}
          env:
            - {name: COPYDESK_NATS_USER, value: budget}
            - name: COPYDESK_NATS_PASSWORD
              valueFrom:
                secretKeyRef: {name: copydesk, key: COPYDESK_BUDGET_PASSWORD}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: librarian
  labels: {copydesk/kind: service}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: librarian}
  template:
    metadata:
      labels: {app.kubernetes.io/name: librarian}
    spec:
      volumes:
        # Above COPYDESK_CACHE_MB, with room for the files that are being read.
        - name: cache
          emptyDir: {sizeLimit: 8Gi}
      containers:
        - name: copydesk
          args: [serve, librarian]
          volumeMounts:
            - {name: cache, mountPath: /var/cache/copydesk}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 4Gi}
          env:
            - {name: COPYDESK_NATS_USER, value: librarian}
            - name: COPYDESK_NATS_PASSWORD
              valueFrom:
                secretKeyRef: {name: copydesk, key: COPYDESK_LIBRARIAN_PASSWORD}
            - name: ANTHROPIC_API_KEY
              valueFrom:
                secretKeyRef: {name: copydesk, key: ANTHROPIC_API_KEY, optional: true}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: editor
  labels: {copydesk/kind: service}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: editor}
  template:
    metadata:
      labels: {app.kubernetes.io/name: editor}
    spec:
      containers:
        - name: copydesk
          args: [serve, editor]
          resources:
            requests: {cpu: 250m, memory: 768Mi}
            limits: {memory: 2Gi}
          env:
            - {name: COPYDESK_NATS_USER, value: editor}
            - name: COPYDESK_NATS_PASSWORD
              valueFrom:
                secretKeyRef: {name: copydesk, key: COPYDESK_EDITOR_PASSWORD}
            - name: OPENAI_API_KEY
              valueFrom:
                secretKeyRef: {name: copydesk, key: OPENAI_API_KEY, optional: true}
            - name: GEMINI_API_KEY
              valueFrom:
                secretKeyRef: {name: copydesk, key: GEMINI_API_KEY, optional: true}
            - name: OPENROUTER_API_KEY
              valueFrom:
                secretKeyRef: {name: copydesk, key: OPENROUTER_API_KEY, optional: true}
            - name: ANTHROPIC_API_KEY
              valueFrom:
                secretKeyRef: {name: copydesk, key: ANTHROPIC_API_KEY, optional: true}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: checker
  labels: {copydesk/kind: service}
spec:
  # KEDA sets the replicas: see scaling.yaml.
  selector:
    matchLabels: {app.kubernetes.io/name: checker}
  template:
    metadata:
      labels: {app.kubernetes.io/name: checker}
    spec:
      containers:
        - name: copydesk
          args: [serve, checker]
          resources:
            requests: {cpu: 250m, memory: 768Mi}
            limits: {memory: 2Gi}
          env:
            - {name: COPYDESK_NATS_USER, value: checker}
            - name: COPYDESK_NATS_PASSWORD
              valueFrom:
                secretKeyRef: {name: copydesk, key: COPYDESK_CHECKER_PASSWORD}
            - name: OPENAI_API_KEY
              valueFrom:
                secretKeyRef: {name: copydesk, key: OPENAI_API_KEY, optional: true}
            - name: GEMINI_API_KEY
              valueFrom:
                secretKeyRef: {name: copydesk, key: GEMINI_API_KEY, optional: true}
            - name: OPENROUTER_API_KEY
              valueFrom:
                secretKeyRef: {name: copydesk, key: OPENROUTER_API_KEY, optional: true}
            - name: ANTHROPIC_API_KEY
              valueFrom:
                secretKeyRef: {name: copydesk, key: ANTHROPIC_API_KEY, optional: true}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
  labels: {copydesk/kind: gateway}
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: gateway}
  template:
    metadata:
      labels: {app.kubernetes.io/name: gateway}
    spec:
      containers:
        - name: copydesk
          args: [serve, gateway]
          resources:
            requests: {cpu: 50m, memory: 192Mi}
            limits: {memory: 2Gi}
          env:
            - {name: COPYDESK_NATS_USER, value: gateway}
            - name: COPYDESK_NATS_PASSWORD
              valueFrom:
                secretKeyRef: {name: copydesk, key: COPYDESK_GATEWAY_PASSWORD}
            - {name: COPYDESK_GATEWAY_HOST, value: 0.0.0.0}
            - name: COPYDESK_GATEWAY_TOKEN
              valueFrom:
                secretKeyRef: {name: copydesk, key: COPYDESK_GATEWAY_TOKEN}
          ports:
            - {name: http, containerPort: 8040}
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
          startupProbe:
            tcpSocket: {port: http}
            failureThreshold: 30
---
apiVersion: v1
kind: Service
metadata:
  name: gateway
spec:
  selector: {app.kubernetes.io/name: gateway}
  ports:
    - {name: http, port: 8040, targetPort: http}
