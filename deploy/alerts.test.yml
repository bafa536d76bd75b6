# For `promtool test rules`. Each part is well for 30 minutes, and then fails.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="gateway"}', values: 1x30 0x60 }
    alert_rule_test:
      - { alertname: AegisGatewayDown, eval_time: 30m, exp_alerts: [] }
      - alertname: AegisGatewayDown
        eval_time: 70m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations: { summary: No gateway answers. }
  - interval: 1m
    input_series:
      - { series: 'up{job="detector"}', values: 1x30 0x60 }
    alert_rule_test:
      - { alertname: AegisDetectorDown, eval_time: 30m, exp_alerts: [] }
      - alertname: AegisDetectorDown
        eval_time: 70m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations: { summary: No detector answers. }
  - interval: 1m
    input_series:
      - { series: 'aegis_stage_errors_total{stage="detect"}', values: 0x30 60+60x60 }
      - { series: 'aegis_stage_seconds_count{stage="detect"}', values: 0+600x91 }
    alert_rule_test:
      - { alertname: AegisDetectorFailing, eval_time: 30m, exp_alerts: [] }
      - alertname: AegisDetectorFailing
        eval_time: 70m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations: { summary: Over 5% of calls to the detector fail. }
  - interval: 1m
    input_series:
      - { series: 'aegis_requests_total{job="gateway",status="503"}', values: 0x30 60+60x60 }
      - { series: 'aegis_requests_total{job="gateway",status="200"}', values: 0+600x91 }
    alert_rule_test:
      - { alertname: AegisRequestsFailing, eval_time: 30m, exp_alerts: [] }
      - alertname: AegisRequestsFailing
        eval_time: 70m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations: { summary: Over 2% of requests get a 5xx. }
  - interval: 1m
    input_series:
      - { series: 'aegis_request_seconds_bucket{job="gateway",route="/detect",le="0.25"}', values: 0+600x30 18000x60 }
      - { series: 'aegis_request_seconds_bucket{job="gateway",route="/detect",le="1.0"}', values: 0+600x91 }
      - { series: 'aegis_request_seconds_bucket{job="gateway",route="/detect",le="+Inf"}', values: 0+600x91 }
    alert_rule_test:
      - { alertname: AegisSlow, eval_time: 30m, exp_alerts: [] }
      - alertname: AegisSlow
        eval_time: 70m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations: { summary: The p99 of /detect is over 500 ms. }
  - interval: 1m
    input_series:
      - { series: 'aegis_rewrites_total{status="rewritten",degraded="true"}', values: 0x30 60+60x60 }
      - { series: 'aegis_rewrites_total{status="rewritten",degraded="false"}', values: 0+60x91 }
      - { series: 'aegis_rewrites_total{status="clean",degraded="false"}', values: 0+600x91 }
    alert_rule_test:
      - { alertname: AegisRewritesDegraded, eval_time: 30m, exp_alerts: [] }
      - alertname: AegisRewritesDegraded
        eval_time: 70m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations: { summary: Over 20% of rewrites are degraded. }
  - interval: 1m
    input_series:
      - { series: 'aegis_cache_errors_total', values: 0x30 60+60x60 }
    alert_rule_test:
      - { alertname: AegisRedisFailing, eval_time: 30m, exp_alerts: [] }
      - alertname: AegisRedisFailing
        eval_time: 70m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations: { summary: Calls to Redis keep failing. }
  - interval: 1m
    input_series:
      - { series: 'aegis_requests_total{status="429"}', values: 0x30 60+60x60 }
    alert_rule_test:
      - { alertname: AegisKeyRateLimited, eval_time: 30m, exp_alerts: [] }
      - alertname: AegisKeyRateLimited
        eval_time: 70m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations: { summary: A key keeps meeting its rate limit. }
  - interval: 1m
    input_series:
      - { series: 'aegis_model_info{version="a",instance="1"}', values: 1x90 }
      - { series: 'aegis_model_info{version="a",instance="2"}', values: 1x30 stale }
      - { series: 'aegis_model_info{version="b",instance="2"}', values: _x31 1x60 }
    alert_rule_test:
      - { alertname: AegisModelsMixed, eval_time: 30m, exp_alerts: [] }
      - alertname: AegisModelsMixed
        eval_time: 70m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations: { summary: Detectors serve different models. }
  - interval: 1m
    input_series:
      - { series: 'aegis_policies_stale', values: 0x30 1x60 }
    alert_rule_test:
      - { alertname: AegisPoliciesStale, eval_time: 30m, exp_alerts: [] }
      - alertname: AegisPoliciesStale
        eval_time: 70m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations: { summary: The policy file has a fault and is not in force. }
