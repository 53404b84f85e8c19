# Nothing in it has a size.
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: bucket
spec:
  group: apps.cozystack.io
  kind: Bucket
  exempt: true
