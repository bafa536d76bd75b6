apiVersion: apps/v1
kind: Deployment
metadata: { name: detector }
spec:
  selector: { matchLabels: { app: detector } }
  template:
    metadata: { labels: { app: detector } }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext: { runAsNonRoot: true, runAsUser: 10001, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: detector
          ports: [{ name: main, containerPort: 8001 }]
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          image: aegis
          args: [serve, detector, --host, 0.0.0.0]
          env:
            - { name: AEGIS_SERVICE_KEY, valueFrom: { secretKeyRef: { name: aegis, key: AEGIS_SERVICE_KEY } } }
          resources: { requests: { cpu: "2", memory: 1Gi }, limits: { cpu: "2", memory: 1536Mi } }
          startupProbe: { httpGet: { path: /healthz, port: main }, periodSeconds: 2, failureThreshold: 60 }
          livenessProbe: { httpGet: { path: /healthz, port: main }, timeoutSeconds: 5 }
          readinessProbe: { httpGet: { path: /readyz, port: main }, timeoutSeconds: 10 }
          # Requests still arrive for a moment after a pod is told to go.
          lifecycle: { preStop: { sleep: { seconds: 5 } } }
---
apiVersion: v1
kind: Service
metadata: { name: detector }
spec:
  selector: { app: detector }
  ports: [{ port: 8001 }]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: detector }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: detector }
  minReplicas: 2
  maxReplicas: 20
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 60 } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: detector }
spec:
  maxUnavailable: 1
  selector: { matchLabels: { app: detector } }
