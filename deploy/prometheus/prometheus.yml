global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  # List each instance, not a load balancer: request counters are per instance.
  - job_name: upperhand
    authorization:
      credentials_file: /run/secrets/upperhand_metrics_key
    static_configs:
      - targets: ["upperhand:8000"]
