# Generated from the operator's models by `make crds`. Do not edit.
groups:
- name: broker
  rules:
  - alert: BrokerDatabaseDown
    expr: min by (namespace) (broker_database_up) == 0
    for: 2m
    labels:
      severity: critical
    annotations:
      summary: A process of the broker cannot reach its database.
  - alert: BrokerClaimsFailing
    expr: "sum by (namespace) (rate(broker_claims_total{outcome=~\"overloaded|internal\"}[5m]))\n  / sum by (namespace)\
      \ (rate(broker_claims_total[5m])) > 0.05\n"
    for: 5m
    labels:
      severity: critical
    annotations:
      summary: Over 5% of claims fail through the broker's own fault.
  - alert: BrokerCommitsSlow
    expr: 'histogram_quantile(0.9, sum by (namespace, le) (rate(broker_commit_duration_seconds_bucket[5m]))) > 0.5

      '
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: One commit in ten takes over half a second.
  - alert: BrokerOutcomeUnknown
    expr: max by (namespace) (broker_unknown_outcome_age_seconds) > 600
    labels:
      severity: warning
    annotations:
      summary: A seller has left a call unanswered for over 10 minutes, and its capacity stays taken.
  - alert: BrokerPeerDown
    expr: max by (namespace, peer) (broker_peer_up) == 0
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: The peer {{ $labels.peer }} does not give its catalogue.
  - alert: BrokerFlavorShrunk
    expr: max by (namespace) (broker_shrunk_flavors) > 0
    for: 15m
    labels:
      severity: warning
    annotations:
      summary: A flavor has less capacity than is sold of it.
  - alert: BrokerBackgroundStuck
    expr: "max by (namespace) (broker_background_lag_seconds) > 60\n  or sum by (namespace) (increase(broker_background_failures_total[5m]))\
      \ > 0\n"
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: Expiries, renewals or repeated calls are late or keep failing.
  - alert: BrokerOperatorNotReady
    expr: max by (namespace) (broker_operator_ready) == 0
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: No operator is acting on custom resources.
