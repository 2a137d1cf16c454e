# Counters are per instance and are summed. Gauges are read from Redis, so every instance reports
# the same value and the rules take the maximum.
groups:
  - name: upperhand
    rules:
      - alert: UpperhandDown
        expr: up{job="upperhand"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped. Check the process and the metrics key."

      - alert: UpperhandStoreDown
        # By instance, because one of them alone may be cut off.
        expr: upperhand_store_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot use Redis, so it refuses rewards."

      - alert: UpperhandErrors
        expr: |
          sum by (job) (rate(upperhand_requests_total{status=~"5.."}[5m]))
            / sum by (job) (rate(upperhand_requests_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests fail. Check the log and Redis."

      - alert: UpperhandSlow
        # Batches and reports are slower by nature, and no page waits for them.
        expr: |
          histogram_quantile(0.99, sum by (job, route, le) (
            rate(upperhand_request_duration_seconds_bucket{route=~"/choose|/reward|/ofrep/.*"}[5m])
          )) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The p99 of {{ $labels.route }} is over 100 ms. Check the CPU and Redis's disk."

      - alert: UpperhandFallback
        expr: |
          sum by (job) (rate(upperhand_decisions_total{reason="fallback"}[5m]))
            / sum by (job) (rate(upperhand_decisions_total[5m])) > 0.01
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of decisions are fallbacks. Check Redis."

      - alert: UpperhandNoRewards
        expr: max by (job, experiment) (upperhand_experiment_warning{code="no_rewards"}) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.experiment }} gets no rewards and cannot learn. Check the app's reward call."

      - alert: UpperhandExperimentWarning
        expr: max by (job, experiment, code) (upperhand_experiment_warning{code!="no_rewards"}) == 1
        for: 30m
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.experiment }} has the warning {{ $labels.code }}. Its report explains it."

      - alert: UpperhandStoreMemory
        # A limit of 0 means that there is none.
        expr: |
          max by (job) (upperhand_store_memory_bytes)
            / max by (job) (upperhand_store_memory_limit_bytes > 0) > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Redis uses {{ $value | humanizePercentage }} of its memory. Raise maxmemory or delete old experiments."
