apiVersion: v1
kind: Service
metadata:
  name: nats
spec:
  clusterIP: None
  # The servers must find each other before any of them is ready.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: nats}
  ports:
    - {name: client, port: 4222}
    - {name: cluster, port: 6222}
    - {name: monitor, port: 8222}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: nats
spec:
  serviceName: nats
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: nats}
  template:
    metadata:
      labels: {app.kubernetes.io/name: nats}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: DoNotSchedule
          # Or a control-plane node would count as an empty one, and leave the other servers pending.
          nodeTaintsPolicy: Honor
          labelSelector:
            matchLabels: {app.kubernetes.io/name: nats}
      containers:
        - name: nats
          image: nats:2.15-alpine
          command: [nats-server, --config, /etc/nats/cluster.conf]
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: COPYDESK_OPERATOR_PASSWORD
              valueFrom:
                secretKeyRef: {name: copydesk, key: COPYDESK_OPERATOR_PASSWORD}
            - name: COPYDESK_REVIEWER_PASSWORD
              valueFrom:
                secretKeyRef: {name: copydesk, key: COPYDESK_REVIEWER_PASSWORD}
            - name: COPYDESK_REQUESTER_PASSWORD
              valueFrom:
                secretKeyRef: {name: copydesk, key: COPYDESK_REQUESTER_PASSWORD}
            - name: COPYDESK_ORCHESTRATOR_PASSWORD
              valueFrom:
                secretKeyRef: {name: copydesk, key: COPYDESK_ORCHESTRATOR_PASSWORD}
            - name: COPYDESK_BUDGET_PASSWORD
              valueFrom:
                secretKeyRef: {name: copydesk, key: COPYDESK_BUDGET_PASSWORD}
            - name: COPYDESK_LIBRARIAN_PASSWORD
              valueFrom:
                secretKeyRef: {name: copydesk, key: COPYDESK_LIBRARIAN_PASSWORD}
            - name: COPYDESK_EDITOR_PASSWORD
              valueFrom:
                secretKeyRef: {name: copydesk, key: COPYDESK_EDITOR_PASSWORD}
            - name: COPYDESK_CHECKER_PASSWORD
              valueFrom:
                secretKeyRef: {name: copydesk, key: COPYDESK_CHECKER_PASSWORD}
            - name: COPYDESK_GATEWAY_PASSWORD
              valueFrom:
                secretKeyRef: {name: copydesk, key: COPYDESK_GATEWAY_PASSWORD}
          ports:
            - {name: client, containerPort: 4222}
            - {name: cluster, containerPort: 6222}
            - {name: monitor, containerPort: 8222}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          # A rolling update goes on only once this server's streams have caught up.
          startupProbe:
            httpGet: {path: /healthz, port: monitor}
            failureThreshold: 90
          readinessProbe:
            httpGet: {path: "/healthz?js-server-only=true", port: monitor}
          livenessProbe:
            httpGet: {path: "/healthz?js-enabled-only=true", port: monitor}
            periodSeconds: 30
          lifecycle:
            preStop:
              exec:
                command: [nats-server, --signal, ldm=1]
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: config, mountPath: /etc/nats, readOnly: true}
            - {name: tls, mountPath: /tls, readOnly: true}
      volumes:
        - name: config
          configMap: {name: nats}
        - name: tls
          secret: {secretName: nats-tls}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: nats
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: nats}
