apiVersion: 1
providers:
  - name: Upperhand
    type: file
    options:
      path: /etc/grafana/dashboards
