apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-deployment
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # Gives the pod a first process that reaps what a model call leaves behind.
      shareProcessNamespace: true
      # Longer than COPYDESK_SHUTDOWN_GRACE_S, in which a worker finishes or hands back its tasks.
      terminationGracePeriodSeconds: 135
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: copydesk
          image: copydesk
          envFrom:
            - configMapRef: {name: copydesk}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
            - {name: authority, mountPath: /tls, readOnly: true}
      volumes:
        - name: scratch
          emptyDir: {}
        - name: authority
          secret:
            secretName: nats-tls
            items:
              - {key: ca.crt, path: ca.crt}
