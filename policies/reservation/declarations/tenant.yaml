# Its quota is carved out of its parent's budget instead.
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: tenant
spec:
  group: apps.cozystack.io
  kind: Tenant
  exempt: true
