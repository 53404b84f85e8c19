# A tenant module, which is overhead of the platform.
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: seaweedfs
spec:
  group: apps.cozystack.io
  kind: SeaweedFS
  exempt: true
