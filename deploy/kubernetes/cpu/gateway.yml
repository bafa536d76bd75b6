apiVersion: apps/v1
kind: Deployment
metadata: { name: gateway }
spec:
  selector: { matchLabels: { app: gateway } }
  template:
    metadata: { labels: { app: gateway } }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext: { runAsNonRoot: true, runAsUser: 10001, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: gateway
          ports: [{ name: main, containerPort: 8000 }]
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          image: aegis
          args: [serve, gateway, --host, 0.0.0.0]
          env:
            - { name: AEGIS_SERVICE_KEY, valueFrom: { secretKeyRef: { name: aegis, key: AEGIS_SERVICE_KEY } } }
            - { name: AEGIS_API_KEYS, valueFrom: { secretKeyRef: { name: aegis, key: AEGIS_API_KEYS } } }
            - { name: REDIS_PASSWORD, valueFrom: { secretKeyRef: { name: aegis, key: REDIS_PASSWORD } } }
            - { name: AEGIS_REDIS_URL, value: "redis://:$(REDIS_PASSWORD)@redis:6379" }
            - { name: AEGIS_DETECTOR_URL, value: "http://detector:8001" }
          resources: { requests: { cpu: 500m, memory: 256Mi }, limits: { memory: 1Gi } }
          startupProbe: { httpGet: { path: /healthz, port: main }, periodSeconds: 2, failureThreshold: 60 }
          livenessProbe: { httpGet: { path: /healthz, port: main }, timeoutSeconds: 5 }
          readinessProbe: { httpGet: { path: /readyz, port: main }, timeoutSeconds: 10 }
          # Requests still arrive for a moment after a pod is told to go.
          lifecycle: { preStop: { sleep: { seconds: 5 } } }
---
apiVersion: v1
kind: Service
metadata: { name: gateway }
spec:
  selector: { app: gateway }
  ports: [{ port: 8000 }]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: gateway }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: gateway }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 60 } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: gateway }
spec:
  maxUnavailable: 1
  selector: { matchLabels: { app: gateway } }
