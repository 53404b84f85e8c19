# What decides whether a node can be drained.
placement:
  policy/PodDisruptionBudget:
    apiVersion: any
    spec!: {selector: *selector, minAvailable: count-or-percent, maxUnavailable: count-or-percent}
