apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: vllm }
spec:
  podSelector: { matchLabels: { app: vllm } }
  policyTypes: [Ingress, Egress]
  ingress: [{ from: [{ podSelector: { matchLabels: { app: generator } } }] }]
  # To download its model.
  egress: [{ ports: [{ port: 443 }] }]
