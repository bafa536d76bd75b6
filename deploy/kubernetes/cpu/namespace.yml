apiVersion: v1
kind: Namespace
metadata:
  name: aegis
  labels: { pod-security.kubernetes.io/enforce: restricted }
