# A tenant module, which is overhead of the platform.
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: gateway
spec:
  group: apps.cozystack.io
  kind: Gateway
  exempt: true
