global:
  scrape_interval: 15s

scrape_configs:
  - job_name: gateway
    authorization:
      credentials_file: /run/secrets/metrics_key
    static_configs:
      - targets: [gateway:8000]
  - job_name: inner
    authorization:
      credentials_file: /run/secrets/service_key
    static_configs:
      - targets: [detector:8001, generator:8002]
  - job_name: vllm
    static_configs:
      - targets: [vllm:8000]
