# Nothing in it has a size.
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: virtualprivatecloud
spec:
  group: apps.cozystack.io
  kind: VirtualPrivateCloud
  exempt: true
