apiVersion: v2
name: broker
description: Resource brokerage and peering for Kubernetes clusters
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.30.0-0"
