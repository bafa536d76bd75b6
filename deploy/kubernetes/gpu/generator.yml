apiVersion: apps/v1
kind: Deployment
metadata: { name: generator }
spec:
  replicas: 2
  selector: { matchLabels: { app: generator } }
  template:
    metadata: { labels: { app: generator } }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext: { runAsNonRoot: true, runAsUser: 10001, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: generator
          ports: [{ name: main, containerPort: 8002 }]
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          image: aegis
          args: [serve, generator, --host, 0.0.0.0]
          env:
            - { name: AEGIS_SERVICE_KEY, valueFrom: { secretKeyRef: { name: aegis, key: AEGIS_SERVICE_KEY } } }
            - { name: AEGIS_LLM_API_KEY, valueFrom: { secretKeyRef: { name: aegis, key: VLLM_API_KEY } } }
            - { name: AEGIS_LLM_URL, value: "http://vllm:8000/v1" }
          resources: { requests: { cpu: 200m, memory: 128Mi }, limits: { memory: 512Mi } }
          startupProbe: { httpGet: { path: /healthz, port: main }, periodSeconds: 2, failureThreshold: 60 }
          livenessProbe: { httpGet: { path: /healthz, port: main }, timeoutSeconds: 5 }
          readinessProbe: { httpGet: { path: /readyz, port: main }, timeoutSeconds: 10 }
          # Requests still arrive for a moment after a pod is told to go.
          lifecycle: { preStop: { sleep: { seconds: 5 } } }
---
apiVersion: v1
kind: Service
metadata: { name: generator }
spec:
  selector: { app: generator }
  ports: [{ port: 8002 }]
