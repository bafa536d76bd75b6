apiVersion: apps/v1
kind: Deployment
metadata: { name: vllm }
spec:
  replicas: 2
  # There may be no spare card to start a new pod on first.
  strategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } }
  selector: { matchLabels: { app: vllm } }
  template:
    metadata: { labels: { app: vllm } }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext: { runAsNonRoot: true, runAsUser: 10001, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: vllm
          ports: [{ name: main, containerPort: 8000 }]
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          image: vllm/vllm-openai:v0.33.0
          args: [Qwen/Qwen3-8B, --config, /etc/vllm/vllm.yml]
          env:
            - { name: VLLM_API_KEY, valueFrom: { secretKeyRef: { name: aegis, key: VLLM_API_KEY } } }
            - { name: VLLM_NO_USAGE_STATS, value: "1" }
            - { name: HF_HUB_DISABLE_TELEMETRY, value: "1" }
            - { name: USER, value: "vllm" }
            - { name: HOME, value: "/models" }
          resources: { requests: { cpu: "4", memory: 24Gi }, limits: { nvidia.com/gpu: 1 } }
          startupProbe: { httpGet: { path: /health, port: main }, failureThreshold: 180 }
          livenessProbe: { httpGet: { path: /health, port: main }, timeoutSeconds: 10 }
          readinessProbe: { httpGet: { path: /health, port: main }, timeoutSeconds: 10 }
          volumeMounts:
            - { name: settings, mountPath: /etc/vllm }
            - { name: models, mountPath: /models }
            - { name: shared-memory, mountPath: /dev/shm }
      volumes:
        - { name: settings, configMap: { name: vllm } }
        - { name: models, emptyDir: {} }
        - { name: shared-memory, emptyDir: { medium: Memory } }
---
apiVersion: v1
kind: Service
metadata: { name: vllm }
spec:
  selector: { app: vllm }
  ports: [{ port: 8000 }]
