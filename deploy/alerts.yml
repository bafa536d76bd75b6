# docs/operations.md says what to do about each.
groups:
  - name: aegis
    rules:
      - alert: AegisGatewayDown
        expr: absent(up{job="gateway"} == 1)
        for: 2m
        labels: { severity: page }
        annotations: { summary: No gateway answers. }
      - alert: AegisDetectorDown
        expr: absent(up{job="detector"} == 1)
        for: 2m
        labels: { severity: page }
        annotations: { summary: No detector answers. }
      - alert: AegisDetectorFailing
        expr: sum(rate(aegis_stage_errors_total{stage="detect"}[5m])) / sum(rate(aegis_stage_seconds_count{stage="detect"}[5m])) > 0.05
        for: 2m
        labels: { severity: page }
        annotations: { summary: Over 5% of calls to the detector fail. }
      - alert: AegisRequestsFailing
        expr: sum(rate(aegis_requests_total{job="gateway",status=~"5.."}[5m])) / sum(rate(aegis_requests_total{job="gateway"}[5m])) > 0.02
        for: 5m
        labels: { severity: page }
        annotations: { summary: Over 2% of requests get a 5xx. }
      - alert: AegisSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(aegis_request_seconds_bucket{job="gateway",route="/detect"}[5m]))) > 0.5
        for: 10m
        labels: { severity: ticket }
        annotations: { summary: The p99 of /detect is over 500 ms. }
      - alert: AegisRewritesDegraded
        expr: sum(rate(aegis_rewrites_total{degraded="true"}[5m])) / sum(rate(aegis_rewrites_total{status!="clean"}[5m])) > 0.2
        for: 10m
        labels: { severity: ticket }
        annotations: { summary: Over 20% of rewrites are degraded. }
      - alert: AegisRedisFailing
        expr: sum(rate(aegis_cache_errors_total[5m])) > 0.01
        for: 10m
        labels: { severity: ticket }
        annotations: { summary: Calls to Redis keep failing. }
      - alert: AegisKeyRateLimited
        expr: sum(rate(aegis_requests_total{status="429"}[5m])) > 0
        for: 15m
        labels: { severity: ticket }
        annotations: { summary: A key keeps meeting its rate limit. }
      - alert: AegisPoliciesStale
        expr: max(aegis_policies_stale) > 0
        for: 5m
        labels: { severity: ticket }
        annotations: { summary: The policy file has a fault and is not in force. }
      - alert: AegisModelsMixed
        expr: count(count by (version) (aegis_model_info)) > 1
        for: 30m
        labels: { severity: ticket }
        annotations: { summary: Detectors serve different models. }
