# The split services on two 24 GB GPUs. docs/deployment.md explains each part.
name: aegis

x-service: &service
  build: { context: ., dockerfile: deploy/Dockerfile, target: service }
  restart: unless-stopped

x-checks: &checks
  interval: 10s
  timeout: 5s
  start_period: 60s

services:
  gateway:
    <<: *service
    command: [serve, gateway, --host, 0.0.0.0]
    ports: ["8000:8000"]
    environment:
      AEGIS_API_KEYS: ${AEGIS_API_KEYS:?see deploy/env.example},${AEGIS_METRICS_KEY:?see deploy/env.example}
      AEGIS_SERVICE_KEY: ${AEGIS_SERVICE_KEY:?see deploy/env.example}
      AEGIS_DETECTOR_URL: http://detector:8001
      AEGIS_GENERATOR_URL: http://generator:8002
      AEGIS_REDIS_URL: redis://:${REDIS_PASSWORD:?see deploy/env.example}@redis:6379
    # The gateway answers without Redis or the LLM, so it waits only for the detector.
    depends_on:
      detector: { condition: service_healthy }
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8000/readyz').raise_for_status()"]

  detector:
    <<: *service
    build: { context: ., dockerfile: deploy/Dockerfile, target: cuda-detector }
    command: [serve, detector, --host, 0.0.0.0]
    environment:
      AEGIS_SERVICE_KEY: ${AEGIS_SERVICE_KEY}
      AEGIS_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, device_ids: ["0"], capabilities: [gpu] }]
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8001/readyz').raise_for_status()"]

  generator:
    <<: *service
    command: [serve, generator, --host, 0.0.0.0]
    environment:
      AEGIS_SERVICE_KEY: ${AEGIS_SERVICE_KEY}
      AEGIS_LLM_URL: http://vllm:8000/v1
      AEGIS_LLM_MODEL: ${AEGIS_LLM_MODEL:-Qwen/Qwen3-8B}
      AEGIS_LLM_API_KEY: ${VLLM_API_KEY:?see deploy/env.example}
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8002/healthz').raise_for_status()"]

  vllm:
    image: vllm/vllm-openai:v0.33.0
    restart: unless-stopped
    command:
      - ${AEGIS_LLM_MODEL:-Qwen/Qwen3-8B}
      # One replica a card. The 15% left free on each is the detector's room.
      - --data-parallel-size=2
      - --gpu-memory-utilization=0.85
      - --max-model-len=4096
      - --generation-config=vllm
      - --enable-prefix-caching
      # A rewrite mostly copies its input, so the prompt is a good guess at the next tokens.
      - '--speculative-config={"method":"ngram","num_speculative_tokens":4,"prompt_lookup_min":2,"prompt_lookup_max":4}'
    environment:
      VLLM_API_KEY: ${VLLM_API_KEY}
      VLLM_NO_USAGE_STATS: "1"
      HF_HUB_DISABLE_TELEMETRY: "1"
    shm_size: 8gb
    volumes: [models:/root/.cache/huggingface]
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, device_ids: ["0", "1"], capabilities: [gpu] }]
    healthcheck:
      <<: *checks
      start_period: 20m
      test: [CMD, python3, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health')"]

  redis:
    image: redis:7.4-alpine
    restart: unless-stopped
    user: redis
    # Cached comments stay in memory and never reach a disk.
    command: [--requirepass, "${REDIS_PASSWORD}", --save, "", --maxmemory, 512mb, --maxmemory-policy, allkeys-lru]

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    secrets: [metrics_key, service_key]
    volumes:
      - ./deploy/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - metrics:/prometheus

secrets:
  metrics_key: { environment: AEGIS_METRICS_KEY }
  service_key: { environment: AEGIS_SERVICE_KEY }

volumes:
  models:
  metrics:
