# promtool test rules alerts.test.yml
rule_files: [alerts.yml]

tests:
  - name: a healthy service, with client errors, slow batches and no memory limit, is quiet
    interval: 1m
    input_series:
      - {series: 'up{job="upperhand"}', values: 1x60}
      - {series: upperhand_store_up, values: 1x60}
      - {series: 'upperhand_requests_total{status="200"}', values: 0+1000x60}
      - {series: 'upperhand_requests_total{status="404"}', values: 0+500x60}
      - {series: 'upperhand_requests_total{status="503"}', values: 0+5x60}
      - {series: 'upperhand_request_duration_seconds_bucket{route="/choose",le="0.1"}', values: 0+995x60}
      - {series: 'upperhand_request_duration_seconds_bucket{route="/choose",le="1"}', values: 0+1000x60}
      - {series: 'upperhand_request_duration_seconds_bucket{route="/choose",le="+Inf"}', values: 0+1000x60}
      - {series: 'upperhand_request_duration_seconds_bucket{route="/choose/batch",le="1"}', values: 0+10x60}
      - {series: 'upperhand_request_duration_seconds_bucket{route="/choose/batch",le="+Inf"}', values: 0+10x60}
      - {series: 'upperhand_decisions_total{reason="policy"}', values: 0+1000x60}
      - {series: 'upperhand_decisions_total{reason="fallback"}', values: 0+5x60}
      - {series: 'upperhand_experiment_warning{experiment="a",code="no_rewards"}', values: 1x10 0x49}
      - {series: upperhand_store_memory_bytes, values: 900x60}
      - {series: upperhand_store_memory_limit_bytes, values: 0x60}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 1h, exp_samples: []}

  - name: an instance is down and another has lost the store
    interval: 1m
    input_series:
      - {series: 'up{job="upperhand",instance="a"}', values: 0x5}
      - {series: 'up{job="other",instance="z"}', values: 0x5}
      - {series: 'upperhand_store_up{instance="b"}', values: 0x5}
      - {series: 'upperhand_store_up{instance="c"}', values: 1x5}
    alert_rule_test:
      - alertname: UpperhandDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, job: upperhand, instance: a}
            exp_annotations: {summary: a cannot be scraped. Check the process and the metrics key.}
      - alertname: UpperhandStoreDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, instance: b}
            exp_annotations: {summary: "b cannot use Redis, so it refuses rewards."}

  - name: errors, slow answers and fallbacks are judged over all instances
    interval: 1m
    input_series:
      - {series: 'upperhand_requests_total{instance="a",status="200"}', values: 0+950x20}
      - {series: 'upperhand_requests_total{instance="b",status="503"}', values: 0+50x20}
      - {series: 'upperhand_request_duration_seconds_bucket{route="/choose",le="0.1"}', values: 0+900x20}
      - {series: 'upperhand_request_duration_seconds_bucket{route="/choose",le="1"}', values: 0+1000x20}
      - {series: 'upperhand_request_duration_seconds_bucket{route="/choose",le="+Inf"}', values: 0+1000x20}
      - {series: 'upperhand_decisions_total{instance="a",reason="policy"}', values: 0+750x20}
      - {series: 'upperhand_decisions_total{instance="b",reason="fallback"}', values: 0+250x20}
    alert_rule_test:
      - alertname: UpperhandErrors
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: 5% of requests fail. Check the log and Redis.}
      - alertname: UpperhandSlow
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, route: /choose}
            exp_annotations: {summary: The p99 of /choose is over 100 ms. Check the CPU and Redis's disk.}
      - alertname: UpperhandFallback
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: 25% of decisions are fallbacks. Check Redis.}

  - name: what two instances read from one Redis gives one alert each
    interval: 1m
    input_series:
      - {series: 'upperhand_experiment_warning{instance="a",experiment="x",code="no_rewards"}', values: 1x40}
      - {series: 'upperhand_experiment_warning{instance="b",experiment="x",code="no_rewards"}', values: 1x40}
      - {series: 'upperhand_experiment_warning{instance="a",experiment="y",code="late_rewards"}', values: 1x40}
      - {series: 'upperhand_experiment_warning{instance="b",experiment="y",code="late_rewards"}', values: 1x40}
      - {series: 'upperhand_store_memory_bytes{instance="a"}', values: 900x40}
      - {series: 'upperhand_store_memory_bytes{instance="b"}', values: 900x40}
      - {series: 'upperhand_store_memory_limit_bytes{instance="a"}', values: 1000x40}
      - {series: 'upperhand_store_memory_limit_bytes{instance="b"}', values: 1000x40}
    alert_rule_test:
      - alertname: UpperhandNoRewards
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, experiment: x}
            exp_annotations: {summary: x gets no rewards and cannot learn. Check the app's reward call.}
      - alertname: UpperhandExperimentWarning
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: info, experiment: "y", code: late_rewards}
            exp_annotations: {summary: y has the warning late_rewards. Its report explains it.}
      - alertname: UpperhandStoreMemory
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Redis uses 90% of its memory. Raise maxmemory or delete old experiments.}
