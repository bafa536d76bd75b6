global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

# Found by DNS, so that every replica is scraped, and a part that the profile leaves out is not missed.
scrape_configs:
  - job_name: gateway
    authorization: { credentials_file: /run/secrets/metrics_key }
    dns_sd_configs: [{ names: [gateway], type: A, port: 8000 }]
  - job_name: detector
    authorization: { credentials_file: /run/secrets/service_key }
    dns_sd_configs: [{ names: [detector], type: A, port: 8001 }]
  - job_name: generator
    authorization: { credentials_file: /run/secrets/service_key }
    dns_sd_configs: [{ names: [generator], type: A, port: 8002 }]
  - job_name: vllm
    dns_sd_configs: [{ names: [vllm, vllm-llama], type: A, port: 8000 }]
