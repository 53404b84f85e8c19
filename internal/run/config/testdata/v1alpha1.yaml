# Every key of the first released format. Later versions must keep reading this file, so do not edit it.
apiVersion: audit.k8s.local/v1alpha1
kind: Audit
metadata: {name: audit}
spec:
  failOn: warning
  snapshots: [platform/crds]
  policies: [policy]
  outputs: {sarif: out/audit.sarif}
  rules: {quota/cronjob-overlap: "off", quota/*: error}
  targets:
    - name: prod
      paths: [clusters/prod]
      snapshots: [snapshots/prod.yaml]
      namespace: shop
      criteria: {service: eks}
    - name: search
      charts: [{path: charts/search, values: [prod.yaml], namespace: search, release: find}]
  waivers:
    - rule: quota/exceeded
      resource: ResourceQuota/shop/*
      file: clusters/**
      target: prod
      reason: Raised next week
      expires: 2030-01-31
